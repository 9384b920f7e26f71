// no fix: the job runs after the block, so `unpersist()` in it would free nothing.
import org.apache.spark.SparkContext

object InnerBlockFeedsOuterJob {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 6)
    val cleaned = if (n == 1) rows else {
      val banned = sc.broadcast(Set(2)) // want leak
      rows.filter(x => !banned.value(x / (2 - n)))
    }
    cleaned.count()
  }
}
