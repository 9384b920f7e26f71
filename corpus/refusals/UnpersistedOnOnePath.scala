// no fix: on one path the Dataset stays cached, with the broadcast in its plan.
import org.apache.spark.sql.DataFrame

object UnpersistedOnOnePath {
  def above(batch: DataFrame, floor: Int): Long = {
    val least = batch.sparkSession.sparkContext.broadcast(floor) // want leak
    val high = batch.filter(row => row.getInt(0) > least.value)
    high.cache() // want cache-leak
    val rows = high.count()
    if (rows > 0) high.unpersist()
    rows
  }
}
