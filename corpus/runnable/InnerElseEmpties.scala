import org.apache.spark.SparkContext

// Without its own `else`, the inner `if` would take the outer one.
object InnerElseEmpties {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    var note = rows.map(_ / (2 - n) + offset.value).sum().toString
    if (n < 2) if (n == 1) note = "one" else offset.destroy() else note = "two"
    note
  }
}
