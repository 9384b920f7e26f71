// no fix: the broadcast has no name.
import org.apache.spark.SparkContext

object UnboundReadAtOnce {
  def run(sc: SparkContext, n: Int): Any = {
    val table = sc.broadcast(Map(0 -> 4, 1 -> 6)).value // want leak
    sc.parallelize(1 to 4).map(x => table(x % 2) / (2 - n)).sum()
  }
}
