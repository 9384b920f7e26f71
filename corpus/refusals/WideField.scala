// no fix: the variable has a wider type, so `destroy()` would not compile.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object WideField {
  case class Out(handle: AnyRef)
  def make(sc: SparkContext): Out = Out(sc.broadcast(3))
  def work(sc: SparkContext, n: Int): Long = {
    val out = make(sc) // want leak|none
    sc.parallelize(1 to 4, 2).map(_ + out.handle.asInstanceOf[Broadcast[Int]].value).count()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
