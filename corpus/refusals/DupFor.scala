// no fix: the collection has each handle several times.
import org.apache.spark.SparkContext

object DupFor {
  def work(sc: SparkContext, n: Int) = {
    val bs = for (k <- List(1, 2); one = sc.broadcast(k); j <- List(1, 2)) yield one // want leak
    sc.parallelize(1 to 4, 2).map(_ + bs.map(_.value).sum).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
