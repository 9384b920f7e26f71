// To destroy the broadcast would close its value, which the caller still uses.
import org.apache.spark.SparkContext

object CloseGeneric {
  class D extends AutoCloseable with Serializable { var open = true; def get = if (open) 1 else throw new IllegalStateException; def close() = open = false }
  def go[T: scala.reflect.ClassTag](sc: SparkContext, d: T) = {
    val b = sc.broadcast(d) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.value.toString.length * 0).count()
  }
  def run(sc: SparkContext, n: Int): Any = { val d = new D; go(sc, d); d.get }
}
