// no fix: inside a `try`, the second import would make the name ambiguous.
import org.apache.spark.SparkContext

object ImportAmbig {
  object K { val k = 1 }
  object J { val k = 2; val j = 3 }
  def work(sc: SparkContext, n: Int) = {
    import K.k
    val b = sc.broadcast(3) // want leak
    val c = sc.parallelize(1 to 4, 2).map(_ + b.value).count()
    import J._
    sc.parallelize(1 to 4, 2).map(_ + b.value).count() + c + k + j
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
