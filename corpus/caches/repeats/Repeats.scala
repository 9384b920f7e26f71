import org.apache.spark.sql.DataFrame
import org.apache.spark.streaming.dstream.DStream

object Repeats {
  def eachBatch(events: DataFrame): Unit =
    events.writeStream.foreachBatch { (batch: DataFrame, _: Long) =>
      batch.persist() // want cache-leak
      batch.write.parquet("raw")
      batch.write.json("copy")
    }.start()

  private def scored(batch: DataFrame): DataFrame = {
    val known = batch.filter("known").cache() // want cache-leak
    known.limit(known.count().toInt)
  }

  def underLazyWork(events: DataFrame): Unit =
    events.writeStream.foreachBatch((batch: DataFrame, _: Long) => scored(batch).write.parquet("scored")).start()

  def eachRdd(lines: DStream[String]): Unit =
    lines.cache().foreachRDD { batch =>
      batch.cache()
      println(batch.count())
    }
}
