import org.apache.spark.SparkContext

// The condition looks like a field, and is a method.
object GuardCountsCalls {
  var calls = 0
  def isDue: Boolean = { calls += 1; true }

  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    calls = 0
    val offset = sc.broadcast(3) // want leak-on-path
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    if (n == 0 && this.isDue) {
      offset.destroy()
    }
    (sum, calls)
  }
}
