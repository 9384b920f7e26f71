// no fix: the function takes its argument by name.
import org.apache.spark.SparkContext

object ByNameFnParam {
  def score(sc: SparkContext, wrap: (=> Int) => Iterator[Int]) = {
    val b = sc.broadcast(3) // want leak
    wrap(sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt)
  }
  def work(sc: SparkContext, n: Int) = {
    score(sc, x => Iterator.fill(1)(x))
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).toList
}
