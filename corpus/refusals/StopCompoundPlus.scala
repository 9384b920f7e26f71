// no fix: `+=` calls a `+` that stops the context.
import org.apache.spark.SparkContext

object StopCompoundPlus {
  case class Errors(sc: SparkContext, seen: Int) { def +(x: Int): Errors = { if (seen + x > 1) sc.stop(); Errors(sc, seen + x) } }
  def work(sc: SparkContext, n: Int) = {
    var errors = Errors(sc, 0)
    val b = sc.broadcast(3) // want leak
    errors += sc.parallelize(1 to 4, 2).filter(_ * n == b.value).count().toInt * 2
    errors.seen
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
