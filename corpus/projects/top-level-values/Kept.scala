package shop.kept

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

class Kept(shared: Broadcast[Int]) {
  def prices(sc: SparkContext): Broadcast[Int] = shared
}

// In this package, it hides the object of the same name.
val tables: Kept = new Kept(null)
