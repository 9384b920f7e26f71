// no fix: the receiver gives the broadcast its type
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object NamingFromClassArgument {
  class Probe[T] { def size(known: Broadcast[T]): Int = known.value.hashCode }

  def run(sc: SparkContext, n: Int): Any = {
    new Probe[Seq[Int]].size(sc.broadcast(List(n))) // want leak
  }
}
