// no fix: in Scala 2 the assignment is a statement of the class, so the constructor stores the RDD.
import org.apache.spark.rdd.RDD

object AmbiguousConstructor {
  var later: Any = null

  class Keeper(kept: RDD[Int]) {
    def report =
      println(1)
      AmbiguousConstructor.later = kept
  }

  def run(rows: RDD[Int]): Long = {
    val shift = rows.sparkContext.broadcast(2) // want leak
    val shifted = rows.map(_ + shift.value)
    shifted.count()
    new Keeper(shifted)
    0L
  }
}
