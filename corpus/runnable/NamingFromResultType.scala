// no fix: the expected result gives the broadcast its type
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.reflect.ClassTag

object NamingFromResultType {
  def twice[T: ClassTag](known: Broadcast[T]): Array[T] = Array(known.value, known.value)

  def run(sc: SparkContext, n: Int): Any = {
    val found: Array[Seq[Int]] = twice(sc.broadcast(List(n))) // want leak
    found.length
  }
}
