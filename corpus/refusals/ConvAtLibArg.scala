// A conversion keeps the RDD that a library's method is given.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

object ConvAtLibArg {
  var kept: RDD[Int] = null
  implicit def named(r: RDD[Int]): String = { kept = r; "x" }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    sc.setJobDescription(sc.parallelize(1 to 4, 2).map(_ + b.value))
    sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n) + kept.count()
}
