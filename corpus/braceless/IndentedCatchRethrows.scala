import org.apache.spark.rdd.RDD

// The `catch` gives way to the `finally`.
object IndentedCatchRethrows:
  def run(rows: RDD[Int], n: Int): Any =
    val offset = rows.context.broadcast(3) // want leak-on-path
    try
      rows.map(_ + offset.value).sum()
    catch
      case failure: Exception =>
        offset.destroy()
        throw failure
