// no fix
package org.apache.spark.sql.pricing

object Report {
  def finish(total: Double): Unit = {
    println(total)
    Cluster.shutDown()
  }
}
