// no fix: the `Try` is there for the release, and would be left with nothing to do
import org.apache.spark.SparkContext
import scala.util.Try

object ReleaseInsideTryCall {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-exception
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    Try { offset.destroy() }
    sum
  }
}
