package app

import org.apache.spark.rdd.RDD

object Compat {
  var last: RDD[Int] = _
  def total(rows: RDD[Int]): Long = { last = rows; rows.count() }
}
