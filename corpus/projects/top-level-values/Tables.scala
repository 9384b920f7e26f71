package shop

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object tables {
  def prices(sc: SparkContext): Broadcast[Int] = sc.broadcast(1)
}

object Cleaner {
  def release(table: Broadcast[Int]): Unit = table.destroy()
}

val janitor = Cleaner
