// no fix: a helper has put a stream into the buffer.
import org.apache.spark.SparkContext
import scala.collection.mutable.ArrayBuffer

object FilledElsewhere {
  def fill(x: ArrayBuffer[Seq[Int]]): Unit = x += Stream(1, 2, 3)
  def work(sc: SparkContext, n: Int) = {
    val x = ArrayBuffer[Seq[Int]](List(1))
    fill(x)
    val b = sc.broadcast(3) // want leak
    x.last.map(_ + b.value)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).toList
}
