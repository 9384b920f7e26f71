// no fix: the `lazy val` stops the context.
import org.apache.spark.SparkContext

object StopLazyVal {
  class Env(sc: SparkContext) { lazy val done: Long = { sc.stop(); 1L } }
  def work(sc: SparkContext, n: Int) = {
    val e = new Env(sc)
    val b = sc.broadcast(3) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.value).count() + e.done
  }
  def run(sc: SparkContext, n: Int): Any = if (n == 2) work(sc, n) else 0
}
