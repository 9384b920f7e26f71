// no fix: a stream's `append` takes its argument by name.
import org.apache.spark.SparkContext

object StreamAppendTask {
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    sc.parallelize(1 to 4, 2).map(x => Stream(x).append(List(b.value))).collect()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).map(_.toList).toList
}
