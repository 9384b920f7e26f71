// no fix: the broadcast's argument changes what the first argument reads
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object NamingOvertakesRead {
  var count = 0
  def next(): Int = { count += 1; count }
  def add(first: Int, second: Broadcast[Int]): Int = first + second.value

  def run(sc: SparkContext, n: Int): Any = {
    count = 0
    add(count, sc.broadcast(next())) // want leak
  }
}
