package shop
package kept

import org.apache.spark.SparkContext

object Job {
  def borrowed(sc: SparkContext): Int = {
    val prices = tables.prices(sc)
    prices.value
  }

  def released(sc: SparkContext): Unit = {
    val rates = sc.broadcast(2)
    janitor.release(rates)
  }

  def fresh(sc: SparkContext): Int = {
    val prices = shop.tables.prices(sc) // want leak
    prices.value
  }
}
