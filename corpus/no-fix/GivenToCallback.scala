// no fix
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions._
object Tagging {
  def start(in: DataFrame, sites: Map[Int, String], sink: DataFrame => Unit) =
    in.writeStream.foreachBatch { (batch: DataFrame, id: Long) =>
      val table = batch.sparkSession.sparkContext.broadcast(sites) // want leak|lazy-escape|repeated-escape
      val tagged = batch.withColumn("site", udf((c: Int) => table.value(c)).apply(col("code")))
      tagged.write.parquet(s"out/$id")
      sink(tagged)
    }.start()
}
