// no fix
package org.apache.spark.sql.pricing

import org.apache.spark.rdd.RDD

object Totals {
  def run(prices: RDD[Int], rate: Int): Unit = {
    val shared = prices.sparkContext.broadcast(rate) // want leak|none
    Report.finish(prices.map(_ * shared.value).sum())
  }

  def main(args: Array[String]): Unit = {
    run(Cluster.context.parallelize(1 to 4), 3)
    println("done")
  }
}
