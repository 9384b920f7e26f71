import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// The new `val` may not stand between a `lazy val` and an earlier use of it.
object NamingPassesLazyVal {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()

  def run(sc: SparkContext, n: Int): Any = {
    def doubled = base * 2
    println(total(sc, sc.broadcast(doubled))) // want leak
    lazy val base = 4
    doubled
  }
}
