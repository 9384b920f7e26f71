// no fix: `first` is a `cs.Value`, which it would not be as the result of a `try`.
import org.apache.spark.SparkContext

object ResultOfEnumerationType {
  class Codes extends Enumeration { val A, B = Value }
  def codes(k: Int): Codes = new Codes

  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    val cs = codes(sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt)
    val first = cs.A
    println(sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt)
    case class Out(ok: Boolean)
    Out(cs.values.contains(first)).toString
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
