// no fix: in Scala 2.12 the named argument assigns the field.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

object SyncAssign {
  var kept: RDD[Int] = null
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    this.synchronized(kept = sc.parallelize(1 to 4, 2).map(_ + b.value))
    1
  }
  def run(sc: SparkContext, n: Int): Any = { work(sc, n); kept.count() }
}
