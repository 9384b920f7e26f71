// no fix: the old one is still read, and no job has fetched it, so `unpersist()` would free nothing.
import org.apache.spark.SparkContext

object OverwriteWhileAliasIsRead {
  def run(sc: SparkContext, n: Int): Any = {
    var centre = sc.broadcast(8)
    try {
      var moved = 0
      for (_ <- 1 to 2) {
        val previous = centre
        centre = sc.broadcast(previous.value / (2 - n) + 1) // want leak-on-overwrite
        moved += math.abs(centre.value - previous.value)
      }
      moved
    } finally centre.destroy()
  }
}
