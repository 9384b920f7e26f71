// no fix: the `lazy val` stops the context.
import org.apache.spark.SparkContext

object StopLocalLazy {

  def work(sc: SparkContext, n: Int) = {
    lazy val closed = { sc.stop(); 0 }
    val b = sc.broadcast(3) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt + closed
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
