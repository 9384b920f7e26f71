// no fix: the job runs after the assignment, so `unpersist()` there would free nothing.
import org.apache.spark.SparkContext

object OverwriteUnderLiveLineage {
  def run(sc: SparkContext, n: Int): Any = {
    var shift = sc.broadcast(1)
    try {
      val first = shift
      val moved = sc.parallelize(1 to 4).map(_ / (2 - n) + first.value)
      shift = sc.broadcast(10) // want leak-on-overwrite
      moved.sum() + shift.value
    } finally shift.destroy()
  }
}
