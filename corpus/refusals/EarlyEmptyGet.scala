// no fix: on the early exit the option is empty, so its `get` would throw in a `finally`.
import org.apache.spark.SparkContext

object EarlyEmptyGet {
  def go(sc: SparkContext, n: Int): Long = {
    val o = if (n == 1) None else Some(sc.broadcast(1)) // want leak-on-exception
    if (n == 1) return 0
    val t = sc.parallelize(1 to 4, 2).map(_ + o.get.value).count()
    o.get.destroy()
    t
  }
  def run(sc: SparkContext, n: Int): Any = go(sc, n)
}
