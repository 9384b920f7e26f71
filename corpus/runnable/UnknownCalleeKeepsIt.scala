// no fix: `put` keeps the RDD, and no job has used the broadcast, so `unpersist` would free nothing.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

object UnknownCalleeKeepsIt {
  private val shelf = new java.util.concurrent.atomic.AtomicReference[RDD[Int]]

  def stock(sc: SparkContext, by: Int, put: RDD[Int] => Unit): Unit = {
    val offset = sc.broadcast(by) // want leak
    put(sc.parallelize(1 to 4).map(_ + offset.value))
    sc.setJobDescription("stocked")
  }

  def run(sc: SparkContext, n: Int): Any = {
    stock(sc, n, shelf.set)
    shelf.get().sum()
  }
}
