// no fix: an implementation of the hook stops the context.
import org.apache.spark.SparkContext

object StopOverride {
  trait H { def done(sc: SparkContext): Unit }
  object Stop extends H { def done(sc: SparkContext) = sc.stop() }
  def go(sc: SparkContext, n: Int, h: H) = {
    val b = sc.broadcast(3) // want leak
    try sc.parallelize(1 to 4, 2).map(_ + b.value).count() finally if (n == 2) h.done(sc)
  }
  def run(sc: SparkContext, n: Int): Any = go(sc, n, Stop)
}
