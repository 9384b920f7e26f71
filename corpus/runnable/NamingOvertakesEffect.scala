// no fix: the first argument changes what is broadcast
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object NamingOvertakesEffect {
  var count = 0
  def next: Int = { count += 1; count }
  def add(first: Int, second: Broadcast[Int]): Int = first + second.value

  def run(sc: SparkContext, n: Int): Any = {
    count = 0
    add(next, sc.broadcast(count)) // want leak
  }
}
