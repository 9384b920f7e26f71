// no fix: the inherited overload gets the RDD.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import scala.collection.mutable

object OverloadLibParent {
  object Log extends mutable.ArrayBuffer[AnyRef] { def append(e: Exception): Unit = println(e) }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    Log.append(sc.parallelize(1 to 4, 2).map(_ + b.value))
    ()
  }
  def run(sc: SparkContext, n: Int): Any = { work(sc, n); Log.last.asInstanceOf[RDD[Int]].sum() }
}
