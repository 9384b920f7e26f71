import org.apache.spark.rdd.RDD

// The old `finally` goes, and its comments move with the release.
object FinallyOnlyReleases {
  def bodyBelow(rows: RDD[Int], n: Int): Double = {
    val factor = rows.context.broadcast(3) // want leak-on-path
    if (n == 1) return 0.0
    try
      rows.map(_ * factor.value).sum() // the job
    finally
      factor.destroy()
  }

  def withComments(rows: RDD[Int]): Double = {
    val factor = rows.context.broadcast(3) // want leak-on-exception
    val offset = rows.context.broadcast(4) // want leak-on-exception
    val size = rows.count()
    try {
      val size = rows.map(_ * factor.value + offset.value).sum()
      size
    } finally {
      // Free both.
      factor.destroy()
      offset.destroy()
    }
  }
}
