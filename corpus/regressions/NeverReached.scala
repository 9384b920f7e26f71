// Code that does not run after a release cannot misuse the broadcast.
import org.apache.spark.SparkContext
import scala.util.Try

object NeverReached {
  def halted(sc: SparkContext, n: Int): Double = {
    val b = sc.broadcast(1)
    if (n == 1) { b.destroy(); Runtime.getRuntime.halt(1) }
    if (n == 2) { b.destroy(); require(false, "two") }
    try sc.parallelize(1 to 4).map(_ + b.value).sum() finally b.destroy()
  }

  def byName(sc: SparkContext): Double = { val b = sc.broadcast(1); scala.util.control.Exception.ultimately(b.destroy())(sc.parallelize(1 to 4).map(_ + b.value).sum()) }
  def once(sc: SparkContext): Double = { val b = sc.broadcast(1); lazy val freed = b.destroy(); try sc.parallelize(1 to 4).map(_ + b.value).sum() finally freed }
  def handler(sc: SparkContext): Try[Unit] = { val b = sc.broadcast(1); Try { sc.parallelize(1 to 4).map(_ + b.value).sum(); b.destroy() }.recover { case _ => b.destroy() } }
}
