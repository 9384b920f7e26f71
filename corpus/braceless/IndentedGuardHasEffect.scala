import org.apache.spark.rdd.RDD

// The condition runs a job, so it stays when its release moves.
object IndentedGuardHasEffect:
  def run(rows: RDD[Int], n: Int): Any =
    val offset = rows.context.broadcast(3) // want leak-on-path
    if rows.map(_ + offset.value).sum() > n then
      offset.destroy()
