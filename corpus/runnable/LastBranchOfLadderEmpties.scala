import org.apache.spark.SparkContext

// The ladder loses its last rung.
object LastBranchOfLadderEmpties {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    if (n == 1) {
      println("kept")
    } else if (n == 0) {
      offset.destroy()
    }
    sum
  }
}
