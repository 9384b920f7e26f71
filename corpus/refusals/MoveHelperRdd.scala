// no fix: the helper also unpersists an RDD.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object MoveHelperRdd {
  def free(b: Broadcast[Int], rows: RDD[Int]): Unit = { b.destroy(); rows.unpersist() }
  def work(sc: SparkContext, n: Int): Long = {
    val rows = sc.parallelize(1 to 4, 2).cache()
    val b = sc.broadcast(3) // want leak-on-exception
    val count = rows.map(_ + b.value).count()
    free(b, rows)
    count
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
