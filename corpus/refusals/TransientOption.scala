// no fix: in a copy of the object the option is null.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object TransientOption {
  class Model extends Serializable {
    @transient private var table: Option[Broadcast[Int]] = None
    def load(sc: SparkContext, v: Int): Unit = {
      table = Some(sc.broadcast(v)) // want leak-on-overwrite
    }
    def total(sc: SparkContext): Double = { val b = table.get; sc.parallelize(1 to 4, 2).map(_ + b.value).sum() }
  }
  def copy(m: Model): Model = org.apache.commons.lang3.SerializationUtils.clone(m)
  def run(sc: SparkContext, n: Int): Any = { val m = copy(new Model); m.load(sc, 1); m.load(sc, 2); m.total(sc) }
}
