// no fix: a library calls the `run` that stops the context.
import org.apache.spark.SparkContext

object StopRunnable {
  class Shutdown(sc: SparkContext) extends Runnable { def run(): Unit = sc.stop() }
  def go(sc: SparkContext, n: Int, t: Thread) = {
    val b = sc.broadcast(3) // want leak
    val total = sc.parallelize(1 to 4, 2).map(_ + b.value).sum()
    if (n == 1) { t.start(); t.join() }
    total + b.id * 0
  }
  def work(sc: SparkContext, n: Int) = {
    go(sc, n, new Thread(new Shutdown(sc)))
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
