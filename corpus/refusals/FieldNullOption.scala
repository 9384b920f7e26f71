// no fix: the option is null before the first assignment.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object FieldNullOption {
  class H { private var cur: Option[Broadcast[Int]] = _
    def load(sc: SparkContext, k: Int): Unit = {
      cur = Some(sc.broadcast(k)) // want leak-on-overwrite
    }
    def get = cur.get.value }
  def run(sc: SparkContext, n: Int): Any = { val h = new H; h.load(sc, 1); h.load(sc, 2); h.get }
}
