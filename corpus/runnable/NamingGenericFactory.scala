// no fix: the parameter gives the factory its type argument
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.reflect.ClassTag

object NamingGenericFactory {
  def share[T: ClassTag](sc: SparkContext, value: T): Broadcast[T] = sc.broadcast(value)
  def size(known: Broadcast[Seq[Int]]): Int = known.value.size

  def run(sc: SparkContext, n: Int): Any = {
    size(share(sc, List(n))) // want leak
  }
}
