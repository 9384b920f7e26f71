import org.apache.spark.SparkContext

// In an inner block, the import would make `count` ambiguous.
object ImportWouldClash {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val count = n + 1
    val offset = sc.broadcast(3) // want leak
    import org.apache.spark.sql.functions._
    println(col("x"))
    rows.map(_ / (2 - n) + offset.value).sum() + count
  }
}
