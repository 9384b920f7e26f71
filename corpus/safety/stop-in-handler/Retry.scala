// no fix: the handler in the field stops the context, after which a `destroy` would throw.
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import scala.util.Try

object Retry {
  val giveUp: PartialFunction[Throwable, Long] = { case _ => SparkSession.active.stop(); -1L }

  def run(rows: RDD[Int]): Long = {
    val divisor = rows.context.broadcast(0) // want leak
    Try(rows.map(_ / divisor.value).count()).recover(giveUp).get
  }
}
