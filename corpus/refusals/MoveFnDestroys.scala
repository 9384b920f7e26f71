// no fix: the function destroys the broadcast before it throws.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object MoveFnDestroys {
  def go(sc: SparkContext, n: Int, use: Broadcast[Int] => Long) = {
    val b = sc.broadcast(3) // want leak-on-exception
    val c = use(b)
    b.unpersist()
    c
  }
  def run(sc: SparkContext, n: Int): Any = try go(sc, n, b => if (n == 2) { b.destroy(); throw new IllegalStateException } else 1L) catch { case e: IllegalStateException => -1 }
}
