import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// The parameter gives the broadcast its type through brackets.
object NamingInBrackets {
  def size(known: Broadcast[Seq[Int]]): Int = known.value.size

  def run(sc: SparkContext, n: Int): Any = {
    size((sc.broadcast(List(n)))) // want leak
  }
}
