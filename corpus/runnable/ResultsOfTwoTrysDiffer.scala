import org.apache.spark.SparkContext

// The outer `try` has one more result than the inner one.
object ResultsOfTwoTrysDiffer {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val scale = sc.broadcast(2) // want leak
    val base = rows.map(_ * scale.value).max()
    val offset = sc.broadcast(base) // want leak
    val low = rows.map(_ * scale.value + offset.value).min()
    val high = rows.map(_ / (2 - n) * scale.value + offset.value).max()
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    (low, high, base)
  }
}
