// no fix: the handle may be the caller's, though an inner `val` has its name
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

class Settings(val floor: Broadcast[Int])

object ShadowedBorrowedHandle {
  def above(sc: SparkContext, settings: Settings, custom: Int): Long = {
    val shared = settings.floor
    if (custom > 5) {
      val shared = sc.broadcast(7)
      shared.destroy()
    }
    val floor = if (custom > 0) sc.broadcast(custom) else shared // want leak
    sc.parallelize(1 to 9).filter(_ > floor.value).count()
  }
}
