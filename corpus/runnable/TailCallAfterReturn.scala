import org.apache.spark.SparkContext
import scala.annotation.tailrec

// A `return` makes a tail call on another instance, which stays outside the `try`.
object TailCallAfterReturn {
  final class Search(floor: Int) {
    @tailrec def converge(sc: SparkContext): Int = {
      val bound = sc.broadcast(floor) // want leak
      if (sc.parallelize(1 to 3).filter(_ > bound.value).isEmpty()) return floor
      return new Search(floor + 1).converge(sc)
    }
  }

  def run(sc: SparkContext, n: Int): Any = {
    new Search(1).converge(sc)
  }
}
