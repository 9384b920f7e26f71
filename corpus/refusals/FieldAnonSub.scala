// no fix: an anonymous subclass destroys the field.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object FieldAnonSub {
  class H { var cur: Broadcast[Int] = _
    def finish(): Unit = ()
    def load(sc: SparkContext, k: Int): Unit = {
      cur = sc.broadcast(k) // want leak-on-overwrite
    } }
  def mk(): H = new H { override def finish(): Unit = cur.destroy() }
  def run(sc: SparkContext, n: Int): Any = { val h = mk(); h.load(sc, 1); h.finish(); h.load(sc, 2); h.cur.value }
}
