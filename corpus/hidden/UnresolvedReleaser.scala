import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

import org.example.Services

class Disposable(handle: Broadcast[_]) { def dispose(): Unit = handle.destroy() }
class Eager { def retire(handle: Broadcast[_]): Unit = handle.destroy() }
class Gentle { def retire(handle: Broadcast[_]): Unit = handle.unpersist() }

object UnresolvedReleaser {
  implicit def disposable(handle: Broadcast[_]): Disposable = new Disposable(handle)

  def converted(rows: RDD[Int]): Long = {
    val shared = rows.sparkContext.broadcast(1)
    try rows.filter(_ > shared.value).count() finally shared.dispose()
  }

  def untyped(rows: RDD[Int]): Long = {
    val shared = rows.sparkContext.broadcast(1)
    try rows.filter(_ > shared.value).count() finally Services.cleaner().retire(shared)
  }
}
