// no fix: the factory's list has one handle twice.
import org.apache.spark.SparkContext

object DupFactory {
  def two(sc: SparkContext) = { val x = sc.broadcast(1); List(x, x) }
  def work(sc: SparkContext, n: Int) = {
    val bs = two(sc) // want leak
    sc.parallelize(1 to 4, 2).map(_ + bs.map(_.value).sum).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
