import org.apache.spark.SparkContext

// The type of one value is a member of another.
object ResultHasPathType {
  class Graph(scale: Double) {
    class Node(val weight: Double)
    def node(weight: Double): Node = new Node(weight)
    def weigh(node: Node): Double = node.weight * scale
  }

  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak
    val graph = new Graph(rows.map(_ / (2 - n) + offset.value).sum())
    val node = graph.node(rows.map(_ / (2 - n) + offset.value).sum())
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    graph.weigh(node)
  }
}
