package app

import org.apache.spark.rdd.RDD

object Compat {
  def total(rows: RDD[Int]): Long = { org.example.Audit.record(rows); rows.count() }
}
