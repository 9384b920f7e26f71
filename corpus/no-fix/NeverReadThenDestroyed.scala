// no fix
import org.apache.spark.rdd.RDD

// The author meant to use the handle. A `destroy` on the next line would hide that.
object NeverReadThenDestroyed {
  def scaled(prices: RDD[Double], rates: Array[Double]): RDD[Double] = {
    prices.context.broadcast(rates) // want leak|needless-broadcast
    prices.map(_ * rates.head)
  }
}
