// no fix: in Scala 3 the helper returns the RDD, and in Scala 2 it returns nothing of it.
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object AmbiguousHelper {
  var calls = 0
  var later: Any = null

  def shifted(rows: RDD[Int], shift: Broadcast[Int]): Any = {
    val kept =
      calls += 1
      rows.map(_ + shift.value)
    kept
  }

  def run(rows: RDD[Int]): Unit = {
    val shift = rows.sparkContext.broadcast(2) // want leak
    later = shifted(rows, shift)
  }
}
