// no fix: the helper closes the session as an `AutoCloseable`.
import org.apache.spark.SparkContext
import org.apache.spark.sql.{Column, SparkSession}

object StopCloseList {
  def closeAll(xs: AutoCloseable*): Unit = xs.foreach(_.close())
  def work(sc: SparkContext, n: Int) = {
    val spark = SparkSession.builder().getOrCreate()
    val b = sc.broadcast(3) // want leak
    try sc.parallelize(1 to 4, 2).map(_ + b.value).count() finally if (n == 2) closeAll(spark)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
