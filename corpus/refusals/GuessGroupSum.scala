// The frame has no known type, and its `groupBy(…).sum` is lazy.
import org.apache.spark.SparkContext
import org.apache.spark.sql.{Column, DataFrame, Dataset, SparkSession}

object GuessGroupSum {
  def work(sc: SparkContext, n: Int) = {
    val spark = SparkSession.builder().getOrCreate()
    import spark.implicits._
    val b = sc.broadcast(3) // want leak
    val rows = Seq(1, 5, 7).toDS().map(_ + b.value)
    println(rows.collect().length)
    rows.groupBy("value").sum("value")
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).collect().length
}
