// no fix: the buffer may get a handle that it already has.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.collection.mutable.ArrayBuffer

object DupInfix {
  def work(sc: SparkContext, n: Int) = {
    val bs = ArrayBuffer[Broadcast[Int]]()
    for (k <- 1 to 2) bs += (bs.headOption getOrElse sc.broadcast(k)) // want leak
    sc.parallelize(1 to 4, 2).map(_ + bs.map(_.value).sum).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
