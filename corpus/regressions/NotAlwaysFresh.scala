import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// Each of these may return a broadcast that is not the caller's to release.
object NotAlwaysFresh {
  def both(sc: SparkContext, shared: Broadcast[Int]) = (sc.broadcast(1), shared)

  def either(sc: SparkContext, shared: Broadcast[Int], n: Int) = {
    val (fresh, borrowed) = both(sc, shared) // want leak-on-path|none
    if (n > 0) borrowed else fresh
  }

  class Maker { def apply(sc: SparkContext): Broadcast[Int] = sc.broadcast(2) }

  class Holder(kept: Broadcast[Int]) {
    val maker: Maker = new Maker { override def apply(sc: SparkContext) = kept }
  }

  def run(sc: SparkContext, shared: Broadcast[Int], holder: Holder): Int = {
    val (first, second) = (either(sc, shared, 1), holder.maker(sc))
    first.value + second.value
  }
}
