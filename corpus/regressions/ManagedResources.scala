// `Using.Manager` closes what it is given when its block ends.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.SparkSession
import scala.util.{Try, Using}

object ManagedResources {
  final class Lease(handle: Broadcast[Int]) extends AutoCloseable { def close(): Unit = handle.destroy() }
  def closed(sc: SparkContext): Try[Double] = Using.Manager { use => val b = sc.broadcast(1); use(new Lease(b)); sc.parallelize(1 to 4).map(_ + b.value).sum() }
  def lent(sc: SparkContext, use: Using.Manager): Double = { val b = sc.broadcast(1); use.acquire(new Lease(b)); sc.parallelize(1 to 4).map(_ + b.value).sum() }
  def stopped(): Try[Double] = Using.Manager { use => val sc = use(new SparkContext()); val b = sc.broadcast(1); sc.parallelize(1 to 4).map(_ + b.value).sum() }
  def forgotten(sc: SparkContext): Try[Double] = Using.Manager { use =>
    use(new java.io.FileReader("rates"))
    val b = sc.broadcast(1) // want leak
    sc.parallelize(1 to 4).map(_ + b.value).sum()
  }

  def tooLate(sc: SparkContext, spark: SparkSession): Unit = {
    val b = sc.broadcast(1)
    Using.Manager { use => use(spark); sc.parallelize(1 to 4).map(_ + b.value).sum() }
    b.destroy() // want release-after-stop
  }
}
