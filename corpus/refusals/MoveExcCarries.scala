// no fix: the exception carries the RDD to the caller.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

object MoveExcCarries {
  case class Retry(r: RDD[Int]) extends Exception
  trait C { def check(r: RDD[Int]): Unit }
  object C1 extends C { def check(r: RDD[Int]) = throw Retry(r) }
  def go(sc: SparkContext, c: C) = {
    val b = sc.broadcast(3) // want leak-on-exception
    val r = sc.parallelize(1 to 4, 2).map(_ + b.value)
    c.check(r)
    val k = r.count()
    b.destroy()
    k
  }
  def run(sc: SparkContext, n: Int): Any = try go(sc, C1) catch { case Retry(r) => r.count() }
}
