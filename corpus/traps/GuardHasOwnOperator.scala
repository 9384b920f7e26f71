// no fix: the `>` of the guard is a method with an effect.
import org.apache.spark.SparkContext

object GuardHasOwnOperator {
  var calls = 0
  class Level(k: Int) { def >(o: Int): Boolean = { calls += 1; k > o } }
  def level(): Level = new Level(2)

  def work(sc: SparkContext, n: Int) = {
    calls = 0
    val b = sc.broadcast(3) // want leak-on-path
    val k = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
    if (level() > n) b.destroy()
    k + calls
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
