// no fix: the caller keeps the handle, and reads it after a failure.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.util.Try

object MoveCallbackHandle {
  def go(sc: SparkContext, n: Int, onReady: Broadcast[Int] => Unit): Double = {
    val b = sc.broadcast(3) // want leak-on-exception
    onReady(b)
    require(n != 2)
    val total = sc.parallelize(1 to 4, 2).map(_ + b.value).sum()
    b.destroy()
    total
  }
  def run(sc: SparkContext, n: Int): Any = {
    var h: Broadcast[Int] = null
    // The default runs only after a failure, which the dataflow does not know. So a finding here is a false alarm.
    Try(go(sc, n, h = _)).getOrElse(h.value) // want use-after-destroy|none
  }
}
