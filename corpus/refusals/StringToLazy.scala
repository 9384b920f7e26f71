// no fix: `to` makes a lazy list of the string.
import org.apache.spark.SparkContext

object StringToLazy {

  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want lazy-escape
    val k = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
    "abc".to(LazyList).map(_ + b.value + k)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).toList
}
