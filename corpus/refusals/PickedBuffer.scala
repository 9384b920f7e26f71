// no fix: the buffer is picked from a list, and so is not the function's own.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import scala.collection.mutable.ArrayBuffer

object PickedBuffer {
  val a, c = ArrayBuffer[RDD[Int]]()
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    val buf: ArrayBuffer[RDD[Int]] = Seq(a, c)(n % 2)
    buf += sc.parallelize(1 to 4, 2).map(_ + b.value)
    1
  }
  def run(sc: SparkContext, n: Int): Any = { work(sc, n); (a ++ c).last.count() }
}
