import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.streaming.Trigger

/** Prices parcels as they arrive. Each micro-batch loads the current tariffs. */
object ParcelStream {
  def process(batch: DataFrame, id: Long): Unit = {
    batch.sparkSession.sparkContext.clearCallSite() // so that the log has the true site of each broadcast
    val parcels = batch.select("value").rdd.map(_.getLong(0))
    println(s"batch $id: ${Pricing.revenue(parcels)} cents, ${Pricing.held(parcels)} held")
  }

  def main(args: Array[String]): Unit = {
    val spark = SparkSession.builder().appName("parcels").getOrCreate()
    val query = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 100).load()
      .writeStream.trigger(Trigger.ProcessingTime("1 second"))
      .foreachBatch((batch: DataFrame, id: Long) => if (id < 12) process(batch, id))
      .start()
    while (Option(query.lastProgress).forall(_.batchId < 12)) query.awaitTermination(100)
    query.stop()
    spark.stop()
  }
}
