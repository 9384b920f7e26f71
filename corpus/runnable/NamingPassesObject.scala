import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// The argument of the broadcast is a local object that is defined later.
object NamingPassesObject {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()

  def run(sc: SparkContext, n: Int): Any = {
    println(total(sc, sc.broadcast(Sizes.small))) // want leak
    object Sizes { val small = 2 }
    n
  }
}
