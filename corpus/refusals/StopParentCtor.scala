// no fix: the parent's constructor stops the context.
import org.apache.spark.SparkContext

object StopParentCtor {
  class Base(sc: SparkContext) { sc.stop() }
  class Report(sc: SparkContext, val k: Int) extends Base(sc)
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    new Report(sc, sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt).k
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
