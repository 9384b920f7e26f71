// no fix: the variable has a wider type, so `destroy()` would not compile.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object WideList {
  def work(sc: SparkContext, n: Int): Long = {
    val all = List[Any](sc.broadcast(3)) // want leak
    sc.parallelize(1 to 4, 2).map(_ + all.head.asInstanceOf[Broadcast[Int]].value).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
