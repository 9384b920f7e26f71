// no fix: the function in the field stops the context.
import org.apache.spark.SparkContext

object StopFnField {
  var ctx: SparkContext = null
  val finish: Long => Unit = _ => ctx.stop()
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    finish(sc.parallelize(1 to 4, 2).map(_ + b.value).count())
  }
  def run(sc: SparkContext, n: Int): Any = { ctx = sc; if (n == 2) work(sc, n) else 0 }
}
