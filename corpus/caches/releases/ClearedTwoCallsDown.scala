import org.apache.spark.sql.{DataFrame, SparkSession}

object ClearedTwoCallsDown {
  def clearCache(spark: SparkSession): Unit = spark.catalog.clearCache()

  def reset(spark: SparkSession): Unit = clearCache(spark)

  def run(spark: SparkSession, orders: DataFrame): Unit = {
    val large = orders.filter("amount > 1").cache()
    try println(large.count() + large.count())
    finally reset(spark)
  }
}
