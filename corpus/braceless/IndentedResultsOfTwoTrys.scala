import org.apache.spark.rdd.RDD

// The inner `try` is the value of the outer one.
object IndentedResultsOfTwoTrys:
  def run(rows: RDD[Int], n: Int): Any =
    val scale = rows.context.broadcast(2) // want leak-on-exception
    val base = rows.count()
    val offset = rows.context.broadcast(base) // want leak-on-exception
    val low = rows.map(_ * scale.value + offset.value).min()
    val high = rows.map(_ * scale.value - offset.value).max()
    scale.destroy()
    offset.destroy()
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    (low, high)
