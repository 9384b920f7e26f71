// no fix: `[calls]` does not outweigh what the linter can read or knows.
import org.apache.spark.rdd.RDD
import scala.collection.mutable
import scala.concurrent.{ExecutionContext, Future}

object Described {
  val pending = mutable.Buffer.empty[RDD[Int]]
  def publish(rows: RDD[Int]): Unit = pending += rows

  def stored(rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1) // want leak
    publish(rows.map(_ + step.value))
  }

  def started(rows: RDD[Int]): Future[Long] = {
    val step = rows.context.broadcast(1) // want leak
    Future(rows.map(_ + step.value).count())(ExecutionContext.global)
  }
}
