import org.apache.spark.rdd.RDD

// A load that can fail stands between each broadcast and the next.
object IndentedManyLoaded:
  def run(rows: RDD[Int], n: Int): Any =
    val northSize = rows.count()
    val north = rows.context.broadcast(northSize) // want leak
    val eastSize = rows.count()
    val east = rows.context.broadcast(eastSize) // want leak
    val southSize = rows.count()
    val south = rows.context.broadcast(southSize) // want leak
    val westSize = rows.count()
    val west = rows.context.broadcast(westSize) // want leak
    rows.map(_ + north.value + east.value + south.value + west.value).sum()
