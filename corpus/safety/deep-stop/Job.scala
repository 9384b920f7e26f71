// no fix: an override of `finish` makes an object whose constructor stops the context.
import org.apache.spark.rdd.RDD

object Job {
  def run(rows: RDD[Int], report: Report): Unit = {
    val step = rows.context.broadcast(2) // want leak|none
    report.finish(rows.map(_ + step.value).count())
  }
}
