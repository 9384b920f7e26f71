import org.apache.spark.SparkContext

// Widened numbers and a declared `null` keep their types as results.
object ResultsKeepTheirTypes {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak
    val wide: Double = rows.filter(_ > offset.value).count()
    var label: String = null
    val count = rows.filter(_ < offset.value).count()
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    label = "set"
    (wide / 2, count / 3, label)
  }
}
