import com.datastax.spark.connector._
import com.datastax.spark.connector.streaming._
import io.delta.tables.{DeltaMergeBuilder, DeltaTable}
import org.apache.spark.SparkContext
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.functions.{col, udf}
import org.apache.spark.streaming.dstream.DStream
import org.elasticsearch.spark._
import org.elasticsearch.spark.rdd.EsSpark
import org.elasticsearch.spark.streaming._

// A connector's write is an action on an RDD or a Dataset, and an output that runs later on a stream.
object ConnectorSinks {
  def upsert(spark: SparkSession, orders: DataFrame): Unit = {
    val rates = spark.sparkContext.broadcast(Map("EUR" -> 2)) // want leak
    val rate = udf((currency: String) => rates.value(currency))
    DeltaTable.forPath(spark, "orders").as("old")
      .merge(orders.withColumn("rate", rate(col("currency"))).as("new"), "old.id = new.id")
      .whenMatched().updateExpr(Map("rate" -> "new.rate"))
      .whenNotMatched().insertAll()
      .execute()
  }

  def planned(spark: SparkSession, table: DeltaTable, orders: DataFrame): DeltaMergeBuilder = {
    val rates = spark.sparkContext.broadcast(Map("EUR" -> 2)) // want lazy-escape
    val rate = udf((currency: String) => rates.value(currency))
    table.merge(orders.withColumn("rate", rate(col("currency"))), "id = key").whenMatched().updateAll()
  }

  def mergedTooLate(spark: SparkSession, table: DeltaTable, orders: DataFrame): Unit = {
    val rates = spark.sparkContext.broadcast(Map("EUR" -> 2))
    val known = udf((currency: String) => rates.value.contains(currency))
    val merge = table.merge(orders.filter(known(col("currency"))), "id = key")
    rates.destroy()
    merge.whenMatched().delete().execute() // want use-after-destroy
  }

  def toCassandra(sc: SparkContext): Unit = {
    val step = sc.broadcast(2) // want leak
    sc.parallelize(1 to 4).map(id => (id, id * step.value)).saveToCassandra("shop", "orders")
  }

  def indexedTooLate(sc: SparkContext): Unit = {
    val step = sc.broadcast(2)
    val documents = sc.parallelize(1 to 4).map(id => Map("id" -> id * step.value))
    step.destroy()
    EsSpark.saveToEs(documents, "orders") // want use-after-destroy
  }

  def streamToCassandra(sc: SparkContext, ids: DStream[Int]): Unit = {
    val step = sc.broadcast(2) // want lazy-escape
    ids.map(id => (id, id * step.value)).saveToCassandra("shop", "orders")
  }

  def streamToIndex(sc: SparkContext, ids: DStream[Int]): Unit = {
    val step = sc.broadcast(2) // want lazy-escape
    EsSparkStreaming.saveToEs(ids.map(id => Map("id" -> id * step.value)), "orders")
  }
}
