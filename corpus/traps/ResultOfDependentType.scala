// no fix: `v` is a `g.Node`, which it would not be as the result of a `try`.
import org.apache.spark.SparkContext

object ResultOfDependentType {
  class G { class Node; def node = new Node; def id(x: Node) = 1 }
  val graphs = List(new G)

  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    val k = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
    val g = graphs.head
    val v = g.node
    val j = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
    class Z
    g.id(v) + k + j
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
