import org.apache.spark.SparkContext

// A block on the next line must not become an argument of the release.
object BlockAfterValue {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak
    val sum = n match { case _ => rows.map(_ / (2 - n) + offset.value).sum() }
    { println(sum) }
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    sum
  }
}
