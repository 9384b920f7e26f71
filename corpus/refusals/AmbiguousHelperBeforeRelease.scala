// no fix: in Scala 3 the helper stores the RDD, which a `destroy` after a failure would break.
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object AmbiguousHelperBeforeRelease {
  var calls = 0
  var later: Any = null

  def shifted(rows: RDD[Int], shift: Broadcast[Int]): Unit = {
    val kept =
      calls += 1
      rows.map(_ + shift.value)
    later = kept
  }

  def run(rows: RDD[Int]): Unit = {
    val shift = rows.sparkContext.broadcast(2) // want leak-on-exception
    shifted(rows, shift)
    rows.map(_ + shift.value).count()
    shift.destroy()
  }
}
