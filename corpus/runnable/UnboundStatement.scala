// no fix: the broadcast has no name.
import org.apache.spark.SparkContext

object UnboundStatement {
  def run(sc: SparkContext, n: Int): Any = {
    val words = List("a", "b")
    sc.broadcast(words) // want leak
    sc.parallelize(1 to 4).map(_ / (2 - n) + words.size).sum()
  }
}
