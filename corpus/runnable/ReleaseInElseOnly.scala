// no fix: the release is all that its branch does.
import org.apache.spark.SparkContext

object ReleaseInElseOnly {
  def run(sc: SparkContext, n: Int): Any = {
    val b = sc.broadcast(3) // want leak-on-path
    val total = sc.parallelize(1 to 4).map(_ * b.value / (2 - n)).sum()
    if (n == 1) {
      sc.setJobDescription("kept")
    } else {
      b.destroy()
    }
    total
  }
}
