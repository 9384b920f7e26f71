import org.apache.spark.SparkContext

// The other branch takes the place of the empty one.
object FirstBranchEmpties {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    if (sum > 0 && n == 0) {
      offset.destroy()
    } else {
      println("kept")
    }
    sum
  }
}
