// no fix: the buffer was filled with the caller's broadcast.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.collection.mutable.ArrayBuffer

object ForeignFilledOpt {
  def go(sc: SparkContext, n: Int, put: ArrayBuffer[Broadcast[Int]] => Unit) = {
    val pool = ArrayBuffer[Broadcast[Int]]()
    put(pool)
    val b = pool.headOption.getOrElse(sc.broadcast(1)) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.value).count()
  }
  def run(sc: SparkContext, n: Int): Any = { val mine = sc.broadcast(2); go(sc, n, _ += mine); mine.value } // want leak
}
