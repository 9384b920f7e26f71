// no fix: the job runs after the fold, so `unpersist()` in it would free nothing.
import org.apache.spark.SparkContext

object FoldCarriesLineage {
  def run(sc: SparkContext, n: Int): Any = {
    val last = (1 to 3).foldLeft(sc.parallelize(1 to 4)) { (rows, step) =>
      val shared = sc.broadcast(step) // want leak
      rows.map(_ / (2 - n) + shared.value)
    }
    last.sum()
  }
}
