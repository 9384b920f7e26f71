// no fix: the buffer has one handle twice.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.collection.mutable.ArrayBuffer

object DupBuffer {
  def work(sc: SparkContext, n: Int) = {
    val bs = ArrayBuffer[Broadcast[Int]]()
    for (k <- 1 to 2) {
      val one = sc.broadcast(k) // want leak
      for (_ <- 1 to 2) bs += one
    }
    sc.parallelize(1 to 4, 2).map(_ + bs.map(_.value).sum).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
