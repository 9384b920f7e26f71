// no fix: the `lazy val` is forced above its definition.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object OverLateLazy {
  def use(sc: SparkContext, b: Broadcast[Int]) = sc.parallelize(1 to 4, 2).map(_ + b.value)
  def work(sc: SparkContext, n: Int) = {
    var b = sc.broadcast(0)
    println(first.sum())
    b = sc.broadcast(1) // want leak-on-overwrite // want leak
    lazy val first: RDD[Int] = use(sc, b)
    first.sum()
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
