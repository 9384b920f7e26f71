// The words of an annotation do not change how the clean-up method is called.
import org.apache.spark.SparkContext

object AnnotatedCleanup {
  class Model(@transient val sc: SparkContext) extends Serializable with AutoCloseable {
    private val table = sc.broadcast(3)
    def score(x: Int): Int = x + table.value
    @deprecated("use def close", "2") def close(): Unit = table.destroy()
  }
  def work(sc: SparkContext, n: Int): Long = {
    val model = new Model(sc) // want leak
    sc.parallelize(1 to 4, 2).map(model.score).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
