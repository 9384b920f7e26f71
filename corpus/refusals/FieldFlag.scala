// no fix: the field that is destroyed is not the one that is cleared.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object FieldFlag {
  class H { private var cur: Broadcast[Int] = _
    def load(sc: SparkContext, k: Int): Unit = {
      cur = sc.broadcast(k) // want leak-on-overwrite
    }
    def clear(o: H): Unit = { o.cur.destroy(); cur = null }
    def get = cur.value }
  def run(sc: SparkContext, n: Int): Any = { val h = new H; h.load(sc, 1); new H().clear(h); h.load(sc, 2); h.get }
}
