// Each plan has a closure over a broadcast that its block has just made, so it equals no other plan.
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{col, udf}

object Tagged {
  private def withSite(rows: DataFrame, sites: Broadcast[Map[Int, String]]): DataFrame =
    rows.withColumn("site", udf((code: Int) => sites.value(code)).apply(col("code")))

  def byHelper(batch: DataFrame, table: Map[Int, String]): Unit = {
    val sites = batch.sparkSession.sparkContext.broadcast(table) // want leak
    val tagged = withSite(batch, sites).cache() // want cache-leak
    tagged.write.parquet("tagged")
    println(tagged.count())
  }

  def builtTwice(batch: DataFrame, codes: Set[Int]): Long = {
    val known = batch.sparkSession.sparkContext.broadcast(codes) // want leak
    val isKnown = udf((code: Int) => known.value(code))
    val kept = batch.filter(isKnown(col("code"))).cache() // want cache-leak
    kept.write.parquet("kept")
    batch.filter(isKnown(col("code"))).count()
  }
}
