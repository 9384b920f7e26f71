// no fix: the variable has a wider type, so `destroy()` would not compile.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object WideArgument {
  def keep[T](x: T): T = x
  def work(sc: SparkContext, n: Int): Long = {
    val b = keep[AnyRef](sc.broadcast(3)) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.asInstanceOf[Broadcast[Int]].value).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
