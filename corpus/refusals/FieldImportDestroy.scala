// no fix: the handle is destroyed through an import.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object FieldImportDestroy {
  class Model {
    private var table: Broadcast[Int] = _
    def load(sc: SparkContext): Unit = {
      table = sc.broadcast(3) // want leak-on-overwrite
    }
    def drop(): Unit = { val t = table; import t._; destroy() }
  }
  def run(sc: SparkContext, n: Int): Any = { val m = new Model; m.load(sc); m.drop(); m.load(sc); 1 }
}
