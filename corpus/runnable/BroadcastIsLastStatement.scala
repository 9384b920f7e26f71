// no fix: nothing reads the broadcast.
import org.apache.spark.SparkContext

object BroadcastIsLastStatement {
  def preload(sc: SparkContext, size: Int): Unit = {
    val table = sc.broadcast(Array.fill(size)(1)) // want leak
  }

  def run(sc: SparkContext, n: Int): Any = preload(sc, n + 1)
}
