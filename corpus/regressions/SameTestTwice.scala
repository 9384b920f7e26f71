// A condition that cannot have changed takes the same way each time that it is tested.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object SameTestTwice {
  final case class Settings(share: Boolean, limit: Int, var stale: Boolean)
  def field(sc: SparkContext, settings: Settings): Unit = { val b = sc.broadcast(1); if (settings.share) b.destroy(); if (!settings.share) b.destroy() }

  def compared(sc: SparkContext, settings: Settings): Unit = {
    var b: Broadcast[Int] = null
    if (settings.limit > 0) b = sc.broadcast(1)
    if (settings.limit > 0) b.destroy()
  }

  def changing(sc: SparkContext, settings: Settings): Unit = {
    var b: Broadcast[Int] = null
    if (settings.stale) b = sc.broadcast(1) // want leak-on-path
    if (settings.stale) b.destroy()
  }
  final class Job(sc: SparkContext, share: Boolean) {
    def run(): Unit = { var b: Broadcast[Int] = null; if (share) b = sc.broadcast(1); if (share) b.destroy() }
  }

  def flagAfterBroadcast(sc: SparkContext): Double = {
    val b = sc.broadcast(1)
    var done = false
    try { val total = sc.parallelize(1 to 4).map(_ + b.value).sum(); done = true; b.destroy(); total } finally if (!done) b.destroy()
  }
}
