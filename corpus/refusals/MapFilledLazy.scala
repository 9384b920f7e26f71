// no fix: a helper puts a lazy list into the map.
import org.apache.spark.SparkContext
import scala.collection.mutable

object MapFilledLazy {
  def fill(m: mutable.Map[String, Seq[Int]]): Unit = m("a") = LazyList(1, 2)
  def work(sc: SparkContext, n: Int) = {
    val m = mutable.Map[String, Seq[Int]]("a" -> List(1))
    fill(m)
    val b = sc.broadcast(3) // want leak
    m.getOrElse("a", Nil).map(_ + b.value)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).toList
}
