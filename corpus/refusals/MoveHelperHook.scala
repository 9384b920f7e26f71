// no fix: the helper also runs a function that it is given.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object MoveHelperHook {
  def free(b: Broadcast[Int], hook: Int => Unit): Unit = { b.destroy(); List(1).foreach(hook) }
  def work(sc: SparkContext, n: Int): Long = {
    val b = sc.broadcast(3) // want leak-on-exception
    val count = sc.parallelize(1 to 4, 2).map(_ + b.value).count()
    free(b, println(_))
    count
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
