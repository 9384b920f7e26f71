import org.apache.spark.SparkContext

// The inner `try` is the value of the outer one.
object ResultsOfTwoTrys {
  def load(n: Int): Int = { require(n >= 0); n }

  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val scale = sc.broadcast(2) // want leak
    val base = load(n)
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
    (low, high)
  }
}
