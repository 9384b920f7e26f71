import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.storage.StorageLevel

object Reports {
  private def daily(rows: DataFrame): Long = {
    val paid = rows.filter("paid").cache()
    paid.count() + paid.distinct().count()
  }

  def cleared(spark: SparkSession, days: Seq[DataFrame]): Unit =
    days.foreach(day => try daily(day) finally spark.catalog.clearCache())

  private def yearly(rows: DataFrame): Long = {
    val due = rows.filter("due").cache() // want cache-leak
    due.count() + due.distinct().count()
  }

  def stopped(spark: SparkSession, rows: DataFrame): Unit = {
    yearly(rows)
    spark.stop()
  }

  private def hourly(rows: DataFrame): Long = {
    val open = rows.filter("open").cache() // want cache-leak
    open.count() + open.distinct().count()
  }

  def stoppedLate(spark: SparkSession, hours: Seq[DataFrame]): Unit = {
    hours.foreach(hour => hourly(hour))
    spark.stop()
  }

  def uncached(rows: DataFrame): Long = rows.filter("late").persist(StorageLevel.NONE).count()

  def guarded(rows: DataFrame, wanted: Boolean): Long = {
    var isCached = wanted
    val late = rows.filter("late")
    if (isCached) late.cache() // want cache-leak-on-exception
    val count = late.count()
    if (isCached) { late.unpersist(); isCached = false }
    count
  }
}
