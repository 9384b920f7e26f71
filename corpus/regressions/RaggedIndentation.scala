import org.apache.spark.rdd.RDD

// The members stand at three depths, so the lines under `val kept =` are no block of Scala 3.
object RaggedIndentation {
 val floor = 1
    val step = 2

  def shifted(rows: RDD[Int]): RDD[Int] = {
    val kept =
      rows.filter(_ > 0)
      val shift = rows.sparkContext.broadcast(step) // want lazy-escape
      kept.map(_ + shift.value)
  }
}
