// no fix
package org.apache.spark.sql.pricing

import org.apache.spark.{SparkConf, SparkContext}

object Cluster {
  lazy val context: SparkContext =
    new SparkContext(new SparkConf().setMaster("local[2]").setAppName("totals").set("spark.ui.enabled", "false"))

  def shutDown(): Unit = context.stop()
}
