import org.apache.spark.SparkContext
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.functions.{col, sum, udf}

object EagerDatasetCheckpoint {
  def priced(spark: SparkSession, n: Int): DataFrame = {
    val price = spark.sparkContext.broadcast(5L) // want leak
    val cost = udf((id: Long) => id * price.value / (2 - n))
    spark.range(4).select(cost(col("id")).as("cost")).localCheckpoint()
  }

  def run(sc: SparkContext, n: Int): Any = priced(SparkSession.builder().getOrCreate(), n).agg(sum("cost")).head().getLong(0)
}
