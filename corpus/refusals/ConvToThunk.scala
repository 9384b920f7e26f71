// no fix: a conversion takes the job by name.
import org.apache.spark.SparkContext

object ConvToThunk {
  implicit def thunk(x: => Int): () => Int = () => x
  def keep(f: () => Int) = f
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    keep(sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)()
}
