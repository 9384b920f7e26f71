// no fix: the function is made from a method that takes its argument by name.
import org.apache.spark.SparkContext

object ByNameEtaLocal {
  def later(x: => Int): () => Int = () => x
  def work(sc: SparkContext, n: Int) = {
    val defer = later _
    val b = sc.broadcast(3) // want leak
    val f = defer(sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt)
    f()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
