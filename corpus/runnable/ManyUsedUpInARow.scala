import org.apache.spark.SparkContext

// Each broadcast is used up before the next is made.
object ManyUsedUpInARow {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val north = sc.broadcast(0) // want leak
    var northSum = rows.map(_ + north.value).sum()
    northSum += rows.map(_ / (2 - n) * north.value).sum()
    val east = sc.broadcast(1) // want leak
    var eastSum = rows.map(_ + east.value).sum()
    eastSum += rows.map(_ / (2 - n) * east.value).sum()
    val south = sc.broadcast(2) // want leak
    var southSum = rows.map(_ + south.value).sum()
    southSum += rows.map(_ / (2 - n) * south.value).sum()
    northSum + eastSum + southSum
  }
}
