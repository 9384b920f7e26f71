import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// The argument is evaluated only when the condition holds.
object NamingLeavesByName {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()
  var loads = 0
  def next(): Int = { loads += 1; loads }
  def when(condition: Boolean, body: => Any): Unit = if (condition) body

  def run(sc: SparkContext, n: Int): Any = {
    loads = 0
    when(n != 1, total(sc, sc.broadcast(next()))) // want leak
    loads
  }
}
