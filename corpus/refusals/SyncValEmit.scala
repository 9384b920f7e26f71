// no fix: the RDD is the value of a `synchronized` block.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

object SyncValEmit {
  def go(sc: SparkContext, emit: RDD[Int] => Unit): Unit = {
    val b = sc.broadcast(3) // want leak
    val rows = synchronized { sc.parallelize(1 to 4, 2).map(_ + b.value) }
    emit(rows)
  }
  def run(sc: SparkContext, n: Int): Any = { var k: RDD[Int] = null; go(sc, k = _); k.sum() }
}
