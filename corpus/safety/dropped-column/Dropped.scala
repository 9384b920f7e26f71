// no fix: the plan of `drop` has no part of its argument, so it may equal one that the caller has cached.
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{col, udf}

object Dropped {
  def run(rows: DataFrame): Long = {
    val step = rows.sparkSession.sparkContext.broadcast(1) // want leak
    val shifted = udf((n: Int) => n + step.value)
    val kept = rows.drop(shifted(col("n"))).cache() // want cache-leak
    kept.count()
  }
}
