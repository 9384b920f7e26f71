// no fix: the extractor stops the context.
import org.apache.spark.SparkContext

object StopExtractor {
  object Fatal { def unapply(k: Int): Boolean = { SparkContext.getOrCreate().stop(); true } }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt match {
      case Fatal() => 1
      case _ => 0
    }
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
