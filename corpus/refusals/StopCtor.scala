// no fix: the constructor stops the context.
import org.apache.spark.SparkContext

object StopCtor {
  class Report(sc: SparkContext, n: Int, val c: Long) { if (n == 2) sc.stop() }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    new Report(sc, n, sc.parallelize(1 to 4, 2).map(_ + b.value).count()).c
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
