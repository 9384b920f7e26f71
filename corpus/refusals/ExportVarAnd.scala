// `&&` takes the variable by name.
import org.apache.spark.SparkContext

object ExportVarAnd {
  class Gate { var f: () => Boolean = null; def &&(x: => Boolean): Gate = { f = () => x; this } }
  val gate = new Gate
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    var k = sc.parallelize(1 to 4, 2).map(_ + b.value).sum()
    gate && k > 23
    println(sc.parallelize(1 to 4, 2).map(_ + b.value).sum())
    val c = sc.broadcast(4) // want leak
    k = sc.parallelize(1 to 4, 2).map(_ + c.value).sum()
    gate.f()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
