// no fix: the active session is closed on one branch.
import org.apache.spark.SparkContext
import org.apache.spark.sql.{Column, SparkSession}

object StopActiveClose {
  def work(sc: SparkContext, n: Int) = {
    val spark = SparkSession.builder().getOrCreate()
    val b = sc.broadcast(3) // want leak-on-path
    if (n == 2) { SparkSession.getActiveSession.foreach(_.close()); 0L } else sc.parallelize(1 to 4, 2).map(_ + b.value).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
