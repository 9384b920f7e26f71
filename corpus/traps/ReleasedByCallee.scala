// no fix: `close` releases it
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.util.Using

// `Using` destroys it, so any other release throws. The finding is a false alarm, which must at least get no fix.
object ReleasedByCallee {
  class Managed(handle: Broadcast[_]) extends AutoCloseable {
    def close(): Unit = handle.destroy()
  }

  def total(sc: SparkContext): Double = {
    val offset = sc.broadcast(3) // want leak|none
    Using.resource(new Managed(offset)) { _ =>
      sc.parallelize(1 to 4).map(_ + offset.value).sum()
    }
  }

  def run(sc: SparkContext, n: Int): Any = total(sc)
}
