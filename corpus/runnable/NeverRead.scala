// no fix: nothing reads the broadcast.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

object NeverRead {
  def evens(rows: RDD[Int], n: Int): RDD[Int] = {
    val forgotten = rows.context.broadcast(Set(1, 3)) // want leak
    rows.filter(_ / (2 - n) % 2 == 0)
  }

  def run(sc: SparkContext, n: Int): Any = evens(sc.parallelize(1 to 8), n).count()
}
