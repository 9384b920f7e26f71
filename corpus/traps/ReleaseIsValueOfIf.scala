import org.apache.spark.SparkContext

// In Scala 2 an `if` with no `else` gives the value of its branch, which must stay `()`.
object ReleaseIsValueOfIf {
  def work(sc: SparkContext, n: Int) = {
    if (n != 1) {
      val b = sc.broadcast(3) // want leak-on-exception
      sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
      b.destroy()
    }
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
