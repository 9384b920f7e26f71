// no fix: in Scala 3 `kept` is an RDD that is stored, and in Scala 2 it is a number. Nothing shows which this is.
import org.apache.spark.rdd.RDD

object AmbiguousLayout {
 val floor = 1
    val step = 2

  def run(rows: RDD[Int]): Long = {
    val shift = rows.sparkContext.broadcast(step) // want leak
    val kept =
      rows.map(_ + shift.value).count()
      rows.map(_ + shift.value)
    later = kept
    0L
  }

  var later: Any = null
}
