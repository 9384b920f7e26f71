// no fix: the saved model has the handle.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object SavedModel {
  class Model(w: Broadcast[Int]) extends Serializable { def score(x: Int): Int = x * w.value }
  def work(sc: SparkContext, n: Int) = {
    val path = "m" + System.nanoTime()
    val b = sc.broadcast(3) // want leak
    val model = new Model(b)
    println(sc.parallelize(1 to 4, 2).map(model.score).sum())
    sc.parallelize(Seq(model), 1).saveAsObjectFile(path)
    path
  }
  def run(sc: SparkContext, n: Int): Any = { val p = work(sc, n); sc.objectFile[Model](p).first().score(1) }
}
