// no fix: a release would throw, since the thread has interrupted itself.
import org.apache.spark.SparkContext

object InterruptKept {
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    try {
      val total = sc.parallelize(1 to 4, 2).map(_ + b.value).sum()
      if (n == 1) throw new InterruptedException
      total
    } catch {
      case _: InterruptedException =>
        Thread.currentThread().interrupt()
        -1.0
    }
  }
  def run(sc: SparkContext, n: Int): Any = { val r = work(sc, n); (r, Thread.interrupted()) }
}
