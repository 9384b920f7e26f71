import org.apache.spark.rdd.RDD

// Only `sign` shows that this is Scala 3, in which `kept` is the RDD.
object DialectShownElsewhere {
  var calls = 0

  def sign(n: Int): Int = if n < 0 then -1 else 1

  def shifted(rows: RDD[Int]): RDD[Int] = {
    val shift = rows.sparkContext.broadcast(2) // want lazy-escape
    val kept =
      calls += 1
      rows.map(_ + shift.value)
    kept
  }
}
