// The condition has its own `==`, which `!=` does not negate.
import org.apache.spark.SparkContext

object NegateOwnEq {
  case class Mode(k: Int) { def ==(other: Int): Boolean = k == other }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak-on-path
    val t = sc.parallelize(1 to 4, 2).map(_ + b.value).sum()
    var log = ""
    if (Mode(n) == 0) b.destroy() else log += "kept"
    log + t
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
