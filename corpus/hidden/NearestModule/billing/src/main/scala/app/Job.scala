package app

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object Job {
  def run(sc: SparkContext): Int = {
    val shared = sc.broadcast(1) // want leak
    Tables.free(shared)
    shared.value
  }
}
