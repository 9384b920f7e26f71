// no fix: the tails of a view are views.
import org.apache.spark.SparkContext

object ViewTails {

  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.value).collect().toList.view.map(_ * b.value).tails.toList
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).map(_.sum)
}
