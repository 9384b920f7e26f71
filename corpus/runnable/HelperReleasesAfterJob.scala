// no fix: only a plain statement moves into a `finally`.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object HelperReleasesAfterJob {
  private def dispose(handle: Broadcast[_]): Unit = if (handle != null) handle.destroy()

  def run(sc: SparkContext, n: Int): Any = {
    val factor = sc.broadcast(3) // want leak-on-exception
    val total = sc.parallelize(1 to 4).map(_ * factor.value / (2 - n)).sum()
    dispose(factor)
    total
  }
}
