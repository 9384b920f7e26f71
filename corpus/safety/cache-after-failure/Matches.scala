// no fix: a failed `require` skips the `unpersist`, and a later write to the table computes the cache again.
import org.apache.spark.sql.{Dataset, SparkSession}

object Matches {
  def skipped(spark: SparkSession, ids: Dataset[Long]): Unit = {
    val wanted = spark.sparkContext.broadcast(Set(1L)) // want leak
    val found = ids.filter(id => wanted.value(id)).cache()
    require(found.count() > 0)
    found.unpersist()
  }
}
