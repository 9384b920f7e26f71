package org.apache.spark.sql.pricing

import org.apache.spark.sql.{DataFrame, SparkSession}

// Nothing here is in scope in the other file, or called by it.
object Watchdog {
  implicit class Counted(rows: DataFrame) { def count(label: String): Long = rows.count() }
  class Pool extends AutoCloseable with Serializable { def close(): Unit = () }

  def abort(spark: SparkSession): Unit = {
    spark.stop()
    Thread.currentThread().interrupt()
  }
}
