import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

abstract class Base(sc: SparkContext) {
  val rates: Broadcast[Int] = sc.broadcast(1)
}

abstract class Middle(sc: SparkContext) extends Base(sc)

class Tables(val limits: Broadcast[Int])

object Cleanup {
  def finish(handle: Broadcast[Int]): Unit = tidy(handle)
  private def tidy(handle: Broadcast[Int]): Unit = drop(handle)
  private def drop(handle: Broadcast[Int]): Unit = handle.destroy()
}
