// no fix: the caller uses the kept function after a failure.
import org.apache.spark.SparkContext
import scala.util.Try

object MoveSetterList {
  def go(sc: SparkContext, n: Int, keep: (Int => Int) => Unit) = {
    val b = sc.broadcast(3) // want leak-on-exception
    keep(_ + b.value)
    val c = sc.parallelize(1 to 4, 2).map(x => if (n == 2) sys.error("x") else x).count()
    b.destroy()
    c
  }
  def run(sc: SparkContext, n: Int): Any = { var f: Int => Int = null; Try(go(sc, n, f = _)).getOrElse(f(1)) }
}
