// no fix: the broadcast has no name.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object UnboundArgument {
  private def score(rows: RDD[Int], weights: Broadcast[Array[Int]], n: Int): Double =
    rows.map(x => weights.value(x % 2) / (2 - n)).sum()

  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 6)
    val result = score(rows, sc.broadcast(Array(3, 5)), n) // want leak
    result + 1
  }
}
