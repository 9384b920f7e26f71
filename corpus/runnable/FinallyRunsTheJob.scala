import org.apache.spark.SparkContext

// The release goes after the `finally`, whose job needs it.
object FinallyRunsTheJob {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-exception
    var written = 0.0
    val work = rows.map(_ + offset.value)
    try {
      require(n != 2)
    } finally {
      written = work.sum()
    }
    offset.destroy()
    written
  }
}
