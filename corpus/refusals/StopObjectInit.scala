// no fix: the first use of the object stops the context.
import org.apache.spark.SparkContext

object StopObjectInit {
  object Shutdown { SparkContext.getOrCreate().stop(); val code = 0 }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt + Shutdown.code
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
