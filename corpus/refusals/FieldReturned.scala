// no fix: the caller destroys the broadcast that is also in the field.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object FieldReturned {
  class H { private var cur: Broadcast[Int] = _
    def load(sc: SparkContext, k: Int): Broadcast[Int] = {
      val b = sc.broadcast(k)
      cur = b // want leak-on-overwrite
      b
    }
    def get = cur.value }
  def run(sc: SparkContext, n: Int): Any = { val h = new H; h.load(sc, 1).destroy(); h.load(sc, 2); h.get }
}
