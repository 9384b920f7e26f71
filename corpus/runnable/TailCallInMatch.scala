// no fix: a `try` would take in the tail call.
import org.apache.spark.SparkContext
import scala.annotation.tailrec

object TailCallInMatch {
  def run(sc: SparkContext, n: Int): Any = {
    @tailrec def go(pending: List[Int], found: Long): Long = pending match {
      case Nil => found
      case divisor :: rest =>
        val shared = sc.broadcast(divisor) // want leak
        go(rest, found + sc.parallelize(1 to 12).filter(_ / (2 - n) % shared.value == 0).count())
    }
    go(List(2, 3), 0L)
  }
}
