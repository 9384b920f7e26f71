// no fix: an extension of the same name gets the RDD.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

object ExtSameName {
  var kept: RDD[Int] = null
  class Sink { def put(e: Exception): Unit = println(e) }
  implicit class RichSink(s: Sink) { def put(r: RDD[Int]): Unit = kept = r }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    new Sink().put(sc.parallelize(1 to 4, 2).map(_ + b.value))
  }
  def run(sc: SparkContext, n: Int): Any = { work(sc, n); kept.sum() }
}
