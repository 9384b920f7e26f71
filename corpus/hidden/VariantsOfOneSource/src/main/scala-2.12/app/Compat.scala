package app

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object Compat {
  def share(sc: SparkContext): Broadcast[Int] = sc.broadcast(1)
  def free(shared: Broadcast[Int]): Unit = shared.destroy()
  def drop(shared: Broadcast[Int]): Unit = shared.destroy()
  def obtain(sc: SparkContext, known: Broadcast[Int]): Broadcast[Int] = sc.broadcast(1)
}
