// no fix: a `finally` would take the call in the `catch` out of tail position
import org.apache.spark.SparkContext
import scala.annotation.tailrec

object TailCallInCatch {
  @tailrec def retry(sc: SparkContext, divisor: Int): Double = {
    val shared = sc.broadcast(divisor) // want leak
    try {
      sc.parallelize(1 to 4).map(_ / shared.value).sum()
    } catch {
      case _: Exception => retry(sc, divisor + 1)
    }
  }

  def run(sc: SparkContext, n: Int): Any = {
    retry(sc, 0)
  }
}
