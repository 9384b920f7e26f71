package app

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object Compat {
  def share(sc: SparkContext): Broadcast[Int] = sc.broadcast(2)
  def free(handle: Broadcast[Int]): Unit = { println("free"); handle.destroy() }
  def drop(shared: Broadcast[Int]): Unit = println(shared.id)
  def obtain(sc: SparkContext, known: Broadcast[Int]): Broadcast[Int] = known
}
