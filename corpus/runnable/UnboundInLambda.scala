// no fix: the broadcast has no name.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object UnboundInLambda {
  def run(sc: SparkContext, n: Int): Any = {
    List(1, 2).map(step => weigh(sc, sc.broadcast(step), n)) // want leak
  }

  private def weigh(sc: SparkContext, b: Broadcast[Int], n: Int): Double = {
    sc.parallelize(1 to 4).map(_ * b.value / (2 - n)).sum()
  }
}
