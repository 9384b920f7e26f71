// no fix: `++=` on an iterator takes its argument by name.
import org.apache.spark.SparkContext

object VarIterGrow {

  def work(sc: SparkContext, n: Int) = {
    var out = Iterator(1)
    val b = sc.broadcast(3) // want leak
    out ++= sc.parallelize(1 to 4, 2).map(_ + b.value).collect()
    out
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).toList
}
