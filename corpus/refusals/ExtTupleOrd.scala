// no fix: the implicit ordering keeps the RDD, and no job has used the broadcast.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

object ExtTupleOrd {
  var kept: RDD[Int] = null
  implicit val ord: Ordering[RDD[Int]] = Ordering.by { r => kept = r; r.id }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    List(sc.parallelize(1 to 4, 2).map(_ + b.value), sc.parallelize(1 to 4, 2).map(_ + b.value)).sorted.size
  }
  def run(sc: SparkContext, n: Int): Any = { work(sc, n); kept.count() }
}
