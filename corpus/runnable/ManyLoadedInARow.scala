import org.apache.spark.SparkContext

// A load that can fail stands between each broadcast and the next.
object ManyLoadedInARow {
  def load(n: Int): Int = { require(n >= 0); n }

  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val northSize = load(0)
    val north = sc.broadcast(northSize) // want leak
    val eastSize = load(1)
    val east = sc.broadcast(eastSize) // want leak
    val southSize = load(2)
    val south = sc.broadcast(southSize) // want leak
    val westSize = load(3)
    val west = sc.broadcast(westSize) // want leak
    rows.map(_ / (2 - n) + north.value + east.value + south.value + west.value).sum()
  }
}
