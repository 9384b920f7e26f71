// no fix: here `Set` is not the type that the parameter names
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object NamingUnderLocalImport {
  def size(known: Broadcast[Set[Int]]): Int = known.value.size

  def run(sc: SparkContext, n: Int): Any = {
    import scala.collection.mutable.Set
    size(sc.broadcast(Predef.Set(n))) + Set(1).size // want leak
  }
}
