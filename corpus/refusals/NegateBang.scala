// The condition has its own `!`, which has no opposite.
import org.apache.spark.SparkContext

object NegateBang {
  class Status(k: Int) { def unary_! : Boolean = k == 0 }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak-on-path
    val t = sc.parallelize(1 to 4, 2).map(_ + b.value).sum()
    val status = new Status(n)
    var log = ""
    if (!status) b.destroy() else log += "kept"
    log + t
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
