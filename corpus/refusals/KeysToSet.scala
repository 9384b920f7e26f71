// no fix: in Scala 2.12 `toSet` returns the same lazy key set.
import org.apache.spark.SparkContext

object KeysToSet {
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    val m = sc.parallelize(1 to 4, 2).map(x => (x, x + b.value)).collect().toMap
    m.filterKeys(_ > b.value).keys.toSet
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).size
}
