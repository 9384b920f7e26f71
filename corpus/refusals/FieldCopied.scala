// no fix: another instance has the same broadcast, and destroys it.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object FieldCopied {
  class H { private var cur: Broadcast[Int] = _
    def load(sc: SparkContext, k: Int): Unit = {
      cur = sc.broadcast(k) // want leak-on-overwrite
    }
    def fork(): H = { val h = new H; h.cur = cur; h }
    def clear(): Unit = { cur.destroy(); cur = null }
    def get = cur.value }
  def run(sc: SparkContext, n: Int): Any = { val h = new H; h.load(sc, 1); h.fork().clear(); h.load(sc, 2); h.get }
}
