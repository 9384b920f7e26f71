// no fix: after a failure, to destroy the broadcast would close its value.
import org.apache.spark.SparkContext
import scala.util.Try

object CloseMoved {
  class D extends AutoCloseable with Serializable { var open = true; def get = if (open) 1 else throw new IllegalStateException; def close() = open = false }
  val ds = new ThreadLocal[D]
  def work(sc: SparkContext, n: Int) = {
    val d = new D
    ds.set(d)
    val b = sc.broadcast(d) // want leak-on-exception
    val r = sc.parallelize(1 to 4, 2).map(x => if (n == 2) sys.error("x") else x).map(_ + b.value.get).count()
    b.destroy()
    r
  }
  def run(sc: SparkContext, n: Int): Any = Try(work(sc, n)).getOrElse(settle(ds.get).get)
}
