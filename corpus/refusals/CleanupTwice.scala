// no fix: the clean-up method destroys its broadcast twice, and would throw.
import org.apache.spark.SparkContext

object CleanupTwice {
  class Model(@transient val sc: SparkContext) extends Serializable {
    private val table = sc.broadcast(3)
    def score(x: Int): Int = x + table.value
    private def free(): Unit = table.destroy()
    def close(): Unit = { free(); table.destroy() } // want double-destroy
  }
  def work(sc: SparkContext, n: Int): Long = {
    val model = new Model(sc) // want leak
    sc.parallelize(1 to 4, 2).map(model.score).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
