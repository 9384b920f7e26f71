import org.apache.spark.SparkContext

// A release goes after the code of a `finally`, but before its `stop()`.
object ReleaseInExistingFinally {
  def afterQuietCode(sc: SparkContext): Unit = {
    val offset = sc.broadcast(3) // want leak-on-exception
    try {
      println(sc.parallelize(1 to 4).map(_ + offset.value).sum())
      offset.destroy(blocking = true)
    } finally {
      println("done")
    }
  }

  def betweenFlushAndStop(sc: SparkContext, out: java.io.Writer): Unit = {
    for (round <- 1 to 2) {
      val offset = sc.broadcast(round) // want leak-on-exception
      try {
        println(sc.parallelize(1 to 4).map(_ + offset.value).sum())
        offset.destroy(false)
      } finally {
        out.flush()
        if (round == 2) sc.stop()
      }
    }
  }
}
