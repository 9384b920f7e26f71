package fraud

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{col, udf}

object Scoring {
  private def withRisk(payments: DataFrame, weights: Broadcast[Array[Double]]): DataFrame = {
    val riskOf = udf((card: Int) => weights.value(card))
    payments.withColumn("risk", riskOf(col("card")))
  }

  def report(payments: DataFrame): Unit = {
    val weights = payments.sparkSession.sparkContext.broadcast(Tables.load(seed = 2)) // want leak
    val scored = withRisk(payments, weights).cache() // want cache-leak
    println(s"${scored.filter(col("risk") > 0.5).count()} of ${scored.count()} look risky")
  }
}
