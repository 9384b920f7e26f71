// no fix: the implicit class takes its receiver by name.
import org.apache.spark.SparkContext

object ExtByName {
  implicit class Defer[T](f: => T) { def later: () => T = () => f }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.value).count().later
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).apply()
}
