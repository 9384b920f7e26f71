import org.apache.spark.SparkContext

// The argument moves with the release.
object ReleaseKeepsArgument {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val blocking = n == 0
    val offset = sc.broadcast(3) // want leak-on-exception
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    offset.unpersist(blocking = blocking)
    sum
  }
}
