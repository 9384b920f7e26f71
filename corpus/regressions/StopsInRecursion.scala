import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// These helpers are lowered once for their types and once for their `stop`s. Both modes must cut the recursion alike.
object StopsInRecursion {
  def retry(sc: SparkContext, table: Broadcast[Int], n: Int): Unit =
    if (n > 0) { retry(sc, table, n - 1); table.destroy() } else sc.stop() // want release-after-stop

  def retried(sc: SparkContext): Unit = {
    val table = sc.broadcast(1)
    sc.parallelize(1 to 3).map(_ + table.value).count()
    retry(sc, table, 1)
  }

  def finish(sc: SparkContext): Unit = rows(sc).context.stop()

  def rows(sc: SparkContext) = { finish(null); sc.parallelize(1 to 3) }

  def counted(sc: SparkContext): Unit = {
    val table = sc.broadcast(2) // want leak|none
    rows(sc).map(_ + table.value).count()
  }
}
