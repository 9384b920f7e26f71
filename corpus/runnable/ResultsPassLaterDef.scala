import org.apache.spark.SparkContext

// A `val` for the result of the `try` would stand between a call and its `def`.
object ResultsPassLaterDef {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak
    val first = rows.map(_ / (2 - n) + offset.value).sum()
    val second = rows.map(_ / (2 - n) + offset.value).sum()
    report(offset.value)
    def report(value: Int): Unit = println(value)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    first + second
  }
}
