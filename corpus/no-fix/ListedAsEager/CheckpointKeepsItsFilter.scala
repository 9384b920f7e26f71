// no fix
import org.apache.spark.SparkContext
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.functions.{col, udf}

object CheckpointKeepsItsFilter {
  def allowed(sc: SparkContext, orders: DataFrame): DataFrame = {
    val blocked = sc.broadcast(Set(3L, 5L)) // want lazy-escape
    val isAllowed = udf((id: Long) => !blocked.value(id))
    orders.filter(isAllowed(col("id"))).localCheckpoint()
  }

  def run(sc: SparkContext, n: Int): Any = {
    val spark = SparkSession.builder().getOrCreate()
    val payments = spark.range(0, 8, 1, 2).withColumn("cents", col("id") * 100)
    allowed(sc, spark.range(0, 8, 1, 2).toDF()).join(payments, "id").collect().length
  }
}
