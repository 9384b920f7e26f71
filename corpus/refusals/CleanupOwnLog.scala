// no fix: the clean-up method calls a method of the project that is only named like logging.
import org.apache.spark.SparkContext

object CleanupOwnLog {
  var closes = 0
  def logInfo(text: String): Unit = closes += 1
  class Model(@transient val sc: SparkContext) extends Serializable {
    private val table = sc.broadcast(3)
    def score(x: Int): Int = x + table.value
    def close(): Unit = { logInfo("closed"); table.destroy() }
  }
  def work(sc: SparkContext, n: Int): Long = {
    val model = new Model(sc) // want leak
    sc.parallelize(1 to 4, 2).map(model.score).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
