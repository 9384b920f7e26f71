// After two of its three lists, the method is still a function that holds the broadcast.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object CurryThreeIn {
  def score(b: Broadcast[Int])(w: Int)(x: Int): Int = b.value * w + x
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    val g = score(b) _
    val res = g(2)
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    res(1)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
