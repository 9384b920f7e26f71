// no fix: a function that the object was given stops the context.
import org.apache.spark.SparkContext

object StopCallbackCtor {
  class Runner(onDone: () => Unit) { def finish(k: Int): Int = { onDone(); k } }
  def work(sc: SparkContext, n: Int) = {
    val runner = new Runner(() => sc.stop())
    val b = sc.broadcast(3) // want leak
    runner.finish(sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
