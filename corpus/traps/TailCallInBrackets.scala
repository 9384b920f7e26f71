// no fix: the brackets do not keep the last call from being a tail call.
import org.apache.spark.SparkContext
import scala.annotation.tailrec

object TailCallInBrackets {
  @tailrec def go(sc: SparkContext, i: Int)(acc: Int): Int = {
    val b = sc.broadcast(3) // want leak
    val k = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
    if (i == 0) acc else (this go (sc, i - 1))(acc + k + b.value)
  }

  def work(sc: SparkContext, n: Int) = {
    go(sc, 2)(0)
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
