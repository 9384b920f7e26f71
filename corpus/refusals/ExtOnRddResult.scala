// no fix: a wrapper takes its receiver by name.
import org.apache.spark.SparkContext

object ExtOnRddResult {
  implicit class Retry[A](x: => A) { def attempts: Iterator[A] = Iterator.fill(2)(x) }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    (sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt, n).attempts
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).toList
}
