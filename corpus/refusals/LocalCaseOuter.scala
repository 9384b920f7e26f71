// no fix: a local class keeps the object around it.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.broadcast.Broadcast

object LocalCaseOuter {
  class Model(val w: Broadcast[Int]) extends Serializable { def tag(r: RDD[Int]) = { case class T(x: Int); r.map(x => T(x)).map(_.x) } }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    val k = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
    new Model(b).tag(sc.parallelize(1 to 4, 2))
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).count()
}
