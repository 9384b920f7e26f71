package fraud

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.DataFrame

class Rules(sc: SparkContext) {
  private var limits: Broadcast[Array[Double]] = _

  def refresh(version: Long): Unit = {
    limits = sc.broadcast(Tables.load(version)) // want leak-on-overwrite
  }

  def dropBlocked(payments: DataFrame): DataFrame = {
    val current = limits
    payments.filter(row => current.value(row.getInt(0)) >= 0)
  }
}
