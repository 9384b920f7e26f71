import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// A subclass has the name that the broadcast would get.
object ClassGainsNoMember {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()
  class Report(sc: SparkContext) {
    val sum: Double = total(sc, sc.broadcast(1)) // want leak
    println(total(sc, sc.broadcast(2))) // want leak
  }
  class Weekly(sc: SparkContext) extends Report(sc) { def offsetBroadcast: Int = 7 }

  def run(sc: SparkContext, n: Int): Any = {
    new Weekly(sc).offsetBroadcast
  }
}
