package fraud

import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{col, udf}

object Currency {
  def convert(payments: DataFrame): DataFrame = {
    val rates = payments.sparkSession.sparkContext.broadcast(Tables.load(seed = 1)) // want repeated-escape
    val inEuros = udf((card: Int) => rates.value(card))
    payments.withColumn("euros", inEuros(col("card")))
  }
}
