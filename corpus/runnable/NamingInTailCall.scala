// no fix: the call that takes the result is a tail call
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.annotation.tailrec

object NamingInTailCall {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()
  @tailrec def sum(sc: SparkContext, left: Int, found: Double): Double =
    if (left == 0) found else sum(sc, left - 1, found + total(sc, sc.broadcast(left))) // want leak

  def run(sc: SparkContext, n: Int): Any = {
    sum(sc, 2, 0)
  }
}
