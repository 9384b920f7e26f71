import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

import scala.util.{Failure, Success, Try}

// A handler runs only if the job has failed, and so before the release.
object HandlerOfFailedTry {
  private def score(rows: RDD[Int], shared: Broadcast[Int]): Try[Long] = Try {
    val count = rows.filter(_ > shared.value).count()
    shared.destroy()
    count
  }

  def throughHelper(rows: RDD[Int]): Long = {
    val shared = rows.sparkContext.broadcast(1)
    score(rows, shared).getOrElse { val floor = shared.value; shared.destroy(); floor }
  }

  def matched(rows: RDD[Int]): Long = {
    val shared = rows.sparkContext.broadcast(1)
    val scored = score(rows, shared)
    scored match {
      case Success(count) => count
      case Failure(_) => val floor = shared.value; shared.destroy(); floor
    }
  }

  def converted(rows: RDD[Int]): Long = {
    val shared = rows.sparkContext.broadcast(1)
    score(rows, shared).toEither.getOrElse { val floor = shared.value; shared.destroy(); floor }
  }

  def releasedBefore(rows: RDD[Int]): Long = {
    val shared = rows.sparkContext.broadcast(1)
    shared.destroy()
    Try(rows.count()).getOrElse(shared.value) // want use-after-destroy
  }
}
