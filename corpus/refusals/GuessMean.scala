// The frame has no known type, and its `groupBy().mean` is lazy.
import org.apache.spark.SparkContext
import org.apache.spark.sql.{Column, DataFrame, Dataset, SparkSession}

object GuessMean {
  def work(sc: SparkContext, n: Int) = {
    val spark = SparkSession.builder().getOrCreate()
    import spark.implicits._
    val b = sc.broadcast(3) // want leak
    val rows = Seq(1, 5, 7).toDS().filter(_ > b.value)
    rows.foreachPartition((it: Iterator[Int]) => println(it.size))
    rows.groupBy().mean("value")
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).collect().length
}
