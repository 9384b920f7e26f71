// An object that is closed through a supertype does not leak.
import org.apache.spark.SparkContext

object ClosedAsSupertype {
  class Model(@transient val sc: SparkContext) extends Serializable with AutoCloseable {
    private val table = sc.broadcast(3)
    def score(x: Int): Int = x + table.value
    def close(): Unit = table.destroy()
  }
  def quietly(it: AutoCloseable): Unit = it.close()
  def loan[A <: AutoCloseable, B](it: A)(use: A => B): B = try use(it) finally it.close()
  def lent(sc: SparkContext): Long = loan(new Model(sc))(model => sc.parallelize(1 to 4, 2).map(model.score).count())
  def listed(sc: SparkContext): Long = {
    val open = scala.collection.mutable.Buffer[AutoCloseable]()
    try {
      val model = new Model(sc)
      open += model
      sc.parallelize(1 to 4, 2).map(model.score).count()
    } finally open.foreach(_.close())
  }
  def work(sc: SparkContext, n: Int): Long = {
    val model = new Model(sc)
    try sc.parallelize(1 to 4, 2).map(model.score).count()
    finally quietly(model)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
