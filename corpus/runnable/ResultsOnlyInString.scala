import org.apache.spark.SparkContext

// Later code names the values only in a string.
object ResultsOnlyInString {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    val other = rows.map(_ / (2 - n) + offset.value).sum()
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    s"$sum and ${other}"
  }
}
