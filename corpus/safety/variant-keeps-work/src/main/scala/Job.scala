// no fix: the build picks one `Compat`, and one of the two gives the RDD to a library.
package app

import org.apache.spark.rdd.RDD

object Job {
  def run(rows: RDD[Int]): Long = {
    val step = rows.context.broadcast(2) // want leak
    Compat.total(rows.map(_ + step.value))
  }
}
