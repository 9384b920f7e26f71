// no fix: a release in a `foreach` does not move.
import org.apache.spark.SparkContext

object SeqOfSiblingsReleased {
  def run(sc: SparkContext, n: Int): Any = {
    val low = sc.broadcast(2) // want leak-on-exception
    val high = sc.broadcast(7) // want leak-on-exception
    val kept = sc.parallelize(1 to 9).filter(x => x / (2 - n) > low.value && x < high.value).count()
    Seq(low, high).foreach(_.unpersist(blocking = true))
    kept
  }
}
