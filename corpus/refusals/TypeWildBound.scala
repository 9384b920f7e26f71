// no fix: a wildcard is no type argument.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object TypeWildBound {
  def use(b: Broadcast[_ <: Int => Int]) = b.value(1)
  def work(sc: SparkContext, n: Int) = {
    use(sc.broadcast((x: Int) => x + 1)) // want leak
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
