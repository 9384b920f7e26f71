// no fix: `#::` takes the tail by name.
import org.apache.spark.SparkContext

object ConsTailLater {
  def from(k: Int): Stream[Int] = Stream(k, k + 1)
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    val all = 0 #:: from(sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt)
    println("built")
    all.toList
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
