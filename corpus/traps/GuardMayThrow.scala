// no fix: the guard throws when the list is empty, so it cannot go with the release.
import org.apache.spark.SparkContext

object GuardMayThrow {
  def work(sc: SparkContext, n: Int) = {
    val xs = List.fill(2 - n)(1)
    val b = sc.broadcast(3) // want leak-on-path
    val k = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
    if (xs.head > 0) b.destroy()
    k
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
