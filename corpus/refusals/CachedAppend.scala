// no fix: to append to its input computes the cached join again.
import org.apache.spark.SparkContext
import org.apache.spark.sql.{Column, DataFrame, Dataset, SparkSession}
import org.apache.spark.sql.functions.{col, udf}

object CachedAppend {
  def go(spark: SparkSession, path: String): Long = {
    import spark.implicits._
    val b = spark.sparkContext.broadcast(3) // want leak
    val plus = udf((x: Int) => x + b.value)
    val keys = spark.createDataset(Seq(1, 2)).withColumn("id", plus(col("value")))
    spark.read.parquet(path).join(keys, "id").cache().count() // want cache-leak
  }
  def run(sc: SparkContext, n: Int): Any = { val p = "t" + System.nanoTime(); val spark = SparkSession.builder().getOrCreate(); spark.range(5).write.parquet(p); val r = go(spark, p); spark.range(5).write.mode("append").parquet(p); r }
}
