// no fix: the constructor calls the method before the option is set.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object EarlyInitOption {
  class Model(sc: SparkContext) {
    refresh()
    private var table: Option[Broadcast[Int]] = None
    def refresh(): Unit = {
      table = Some(sc.broadcast(3)) // want leak-on-overwrite
    }
    def total: Double = { val b = table.get; sc.parallelize(1 to 4, 2).map(_ + b.value).sum() }
  }
  def run(sc: SparkContext, n: Int): Any = { val m = new Model(sc); m.refresh(); m.total }
}
