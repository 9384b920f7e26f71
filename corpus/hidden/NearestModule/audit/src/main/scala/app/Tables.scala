package app

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object Tables {
  def free(shared: Broadcast[Int]): Unit = shared.destroy()
}
