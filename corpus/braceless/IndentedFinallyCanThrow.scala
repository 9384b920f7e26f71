import org.apache.spark.rdd.RDD

// The release stays after the code of the `finally`.
object IndentedFinallyCanThrow:
  def run(rows: RDD[Int], n: Int): Any =
    val offset = rows.context.broadcast(3) // want leak-on-exception
    try
      println(rows.map(_ + offset.value).sum())
    finally
      require(n > 0)
    offset.destroy()
