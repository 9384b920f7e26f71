// no fix: the broadcast has no name.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object UnboundInConstructor {
  def run(sc: SparkContext, n: Int): Any = {
    val scorer = new Scorer(sc.broadcast(3)) // want leak
    sc.parallelize(1 to 4).map(scorer.score(_) / (2 - n)).sum()
  }

  private class Scorer(b: Broadcast[Int]) extends Serializable {
    def score(x: Int): Int = x * b.value
  }
}
