// no fix: the clean-up method assigns a variable that other code reads.
import org.apache.spark.SparkContext

object CleanupAssigns {
  var open = true
  class Model(@transient val sc: SparkContext) extends Serializable {
    private val table = sc.broadcast(3)
    def score(x: Int): Int = x + table.value
    def close(): Unit = { open = false; table.destroy() }
  }
  def work(sc: SparkContext, n: Int): Long = {
    val model = new Model(sc) // want leak
    sc.parallelize(1 to 4, 2).map(model.score).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
