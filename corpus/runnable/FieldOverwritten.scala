// no fix: a job still needs the old broadcast after `reload`, which is why the fix of a field is unsafe.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object FieldOverwritten {
  private var prices: Broadcast[Map[String, Int]] = _

  def reload(sc: SparkContext, tea: Int): Unit = {
    prices = sc.broadcast(Map("tea" -> tea)) // want leak-on-overwrite
  }

  def run(sc: SparkContext, n: Int): Any = {
    reload(sc, 1)
    try {
      val first = prices
      sc.parallelize(1 to 4).map(_ * first.value("tea")).count()
      val bill = sc.parallelize(1 to 4).map(_ * first.value("tea") / (2 - n))
      reload(sc, 2)
      bill.sum()
    } finally {
      prices.destroy()
      prices = null
    }
  }
}
