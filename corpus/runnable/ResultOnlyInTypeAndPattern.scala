import org.apache.spark.SparkContext

// Later code names the values only in an import and a pattern.
object ResultOnlyInTypeAndPattern {
  case class Limits(upper: Double)

  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak
    val limits = Limits(rows.map(_ / (2 - n) + offset.value).sum())
    val expected = rows.map(_ / (2 - n) + offset.value).sum()
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    println(n)
    import limits.upper
    upper match {
      case `expected` => "same"
      case _ => "other"
    }
  }
}
