// no fix: a method of a value of unknown type stops the context.
import org.apache.spark.SparkContext

object StopUntyped {
  class Step { def done(sc: SparkContext, k: Int): Int = { sc.stop(); k } }
  val steps = new java.util.ArrayList[Step](java.util.Arrays.asList(new Step))
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    steps.get(0).done(sc, sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
