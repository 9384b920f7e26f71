// no fix: the conversion takes the expression by name.
import org.apache.spark.SparkContext

object ConvByName {
  class Lz(f: => Int) { lazy val v = f }
  implicit def lz(f: => Int): Lz = new Lz(f)
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    val l: Lz = b.value + 1
    l
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).v
}
