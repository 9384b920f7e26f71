import org.apache.spark.SparkContext

// A closure goes on using the `var`, so no copy of it may leave the `try`.
object CapturedVarStays {
  var hook: () => Unit = null

  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak
    var sum = rows.map(_ / (2 - n) + offset.value).sum()
    hook = () => sum += 1
    sum += rows.map(_ / (2 - n) + offset.value).sum()
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    hook()
    sum
  }
}
