import org.apache.spark.SparkContext

// The rest of the ladder gets braces.
object FirstBranchOfLadderEmpties {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    if (n == 0) {
      offset.destroy()
    } else if (n == 1) {
      println(1)
    } else {
      println(2)
    }
    sum
  }
}
