package floors

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object Floors {
  type Floor = Broadcast[Int]
  type Floors = Option[Floor]
  type Use = Floor => Unit

  def `the floor`(sc: SparkContext): Broadcast[Int] = sc.broadcast(1)

  def <+>(sc: SparkContext): Broadcast[Int] = sc.broadcast(2)

  def renamed(sc: SparkContext) = /* not( */ sc.broadcast(4)

  def perhaps(sc: SparkContext): Floors = Some(sc.broadcast(5))

  def lend(sc: SparkContext)(use: Use): Unit = {
    val floor = sc.broadcast(6)
    try use(floor)
    finally floor.destroy()
  }
}

class Ceilings(level: Int) {
  def apply(sc: SparkContext): Broadcast[Int] = sc.broadcast(level)
}
