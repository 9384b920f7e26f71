// no fix: the set keeps its ordering.
import org.apache.spark.SparkContext

object SortedMapSam {
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    scala.collection.immutable.TreeSet(1, 2).map(_ + 1)((x: Int, y: Int) => x % b.value - y % b.value)
  }
  def run(sc: SparkContext, n: Int): Any = (work(sc, n) + 9).toList
}
