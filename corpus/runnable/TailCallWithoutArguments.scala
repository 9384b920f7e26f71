// no fix: the tail call has no argument list
import org.apache.spark.SparkContext
import scala.annotation.tailrec

object TailCallWithoutArguments {
  def run(sc: SparkContext, n: Int): Any = {
    var floor = 0
    @tailrec def converge: Int = {
      floor += 1
      val bound = sc.broadcast(floor) // want leak
      if (sc.parallelize(1 to 3).filter(_ > bound.value).isEmpty()) floor else converge
    }
    converge
  }
}
