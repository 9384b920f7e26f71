package org.apache.spark.sql.pricing

import org.apache.spark.sql.DataFrame

object Totals {
  def above(prices: DataFrame, floors: Array[Int]): Unit = {
    val shared = prices.sparkSession.sparkContext.broadcast(floors) // want leak
    println(prices.filter(row => row.getInt(0) > shared.value(0) * 2).count())
  }

  def perBatch(prices: DataFrame, floor: Int): Unit =
    prices.writeStream.foreachBatch { (batch: DataFrame, id: Long) =>
      val shared = batch.sparkSession.sparkContext.broadcast(floor) // want leak-on-exception
      batch.persist()
      println(batch.filter(row => row.getInt(0) > shared.value).count())
      batch.unpersist()
      if (shared != null) shared.destroy()
    }.start().awaitTermination()
}
