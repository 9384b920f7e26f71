import org.apache.spark.SparkContext

// `val a, b = …` evaluates its value twice.
object ValueEvaluatedTwice {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak
    val first, second = rows.map(_ / (2 - n) + offset.value).sum()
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
