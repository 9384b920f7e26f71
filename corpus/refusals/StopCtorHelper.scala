// no fix: the constructor stops the context through a helper.
import org.apache.spark.SparkContext

object StopCtorHelper {
  def end(sc: SparkContext): Unit = sc.stop()
  class Summary(sc: SparkContext, val c: Long) { end(sc) }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    new Summary(sc, sc.parallelize(1 to 4, 2).map(_ + b.value).count()).c
  }
  def run(sc: SparkContext, n: Int): Any = if (n == 2) work(sc, n) else 0
}
