// no fix: after `drop()` the field is destroyed, so `unpersist()` on the old value would throw
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

class FieldDestroyedThroughHelper(sc: SparkContext) {
  private var table: Broadcast[Int] = sc.broadcast(0)

  def drop(): Unit = free(table)

  private def free(handle: Broadcast[Int]): Unit = handle.destroy()

  def load(version: Int): Unit = {
    table = sc.broadcast(version) // want leak-on-overwrite
  }
}
