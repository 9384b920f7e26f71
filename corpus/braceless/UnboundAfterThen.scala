// no fix: the broadcast has no name.
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object UnboundAfterThen:
  private def hits(rows: RDD[Int], wanted: Broadcast[Set[Int]]): Long =
    rows.filter(row => wanted.value(row)).count()

  def report(rows: RDD[Int], wanted: Set[Int]): Long =
    if wanted.nonEmpty then hits(rows, rows.context.broadcast(wanted)) // want leak
    else 0L
