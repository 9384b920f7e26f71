// no fix: each of these plans can equal one that other code builds.
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{col, exists}

object Shared {
  def readOnTheDriver(batch: DataFrame, floor: Int): Long = {
    val least = batch.sparkSession.sparkContext.broadcast(floor)
    try {
      val high = batch.filter(exists(col("scores"), score => score > least.value)).cache() // want cache-leak
      high.count()
    } finally least.destroy()
  }

  def onOneBranch(batch: DataFrame, floor: Int): Long = {
    val least = batch.sparkSession.sparkContext.broadcast(floor) // want leak
    val chosen = if (floor > 0) batch.filter(row => row.getInt(0) > least.value) else batch.distinct()
    val high = chosen.limit(9).cache() // want cache-leak
    high.count()
  }

  def borrowed(batch: DataFrame, least: Broadcast[Int]): Long = {
    val high = batch.filter(row => row.getInt(0) > least.value).cache() // want cache-leak
    high.count()
  }
}
