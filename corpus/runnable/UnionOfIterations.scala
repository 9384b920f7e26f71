// no fix: the job runs after the loop, so `unpersist()` in it would free nothing.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import scala.collection.mutable.ArrayBuffer

object UnionOfIterations {
  def run(sc: SparkContext, n: Int): Any = {
    val parts = ArrayBuffer.empty[RDD[Int]]
    for (month <- 1 to 3) {
      val rate = sc.broadcast(month) // want leak
      parts += sc.parallelize(1 to 2).map(_ * rate.value / (2 - n))
    }
    sc.union(parts.toSeq).sum()
  }
}
