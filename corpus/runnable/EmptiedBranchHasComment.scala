import org.apache.spark.SparkContext

// The comment moves with the release.
object EmptiedBranchHasComment {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    if (n == 0) {
      // free
      offset.destroy()
    } else {
      println(2)
    }
    sum
  }
}
