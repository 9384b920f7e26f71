// no fix: an override stops a context of its own.
import org.apache.spark.SparkContext

object StopOverrideField {
  trait Sink { def put(c: Long): Unit }
  class Last(sc: SparkContext) extends Sink { def put(c: Long): Unit = sc.stop() }
  def go(sc: SparkContext, s: Sink) = {
    val b = sc.broadcast(3) // want leak
    s.put(sc.parallelize(1 to 4, 2).map(_ + b.value).count())
  }
  def run(sc: SparkContext, n: Int): Any = if (n == 2) go(sc, new Last(sc)) else 0
}
