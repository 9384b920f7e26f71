// no fix: only a plain statement moves into a `finally`.
import org.apache.spark.SparkContext

object OptionReleasedAfterJob {
  def run(sc: SparkContext, n: Int): Any = {
    val weights = Option(n).filter(_ != 1).map(k => sc.broadcast(k + 2)) // want leak-on-exception
    val total = sc.parallelize(1 to 4).map(_ * weights.map(_.value).getOrElse(1) / (2 - n)).sum()
    weights.foreach(_.destroy())
    total
  }
}
