// no fix: after a failure the variable has the first broadcast, which is destroyed already.
import org.apache.spark.SparkContext

object CatchOther {
  def work(sc: SparkContext, n: Int): Long = {
    val a = sc.broadcast(1)
    try {
      val b = try sc.broadcast(3) catch { case _: Exception => a } // want leak
      sc.parallelize(1 to 4, 2).map(_ + b.value).count()
    } finally a.destroy()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
