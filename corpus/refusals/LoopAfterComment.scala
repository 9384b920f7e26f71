// no fix: a `try {` after the comment would make Scala 3 take the loop's body for the block's own statements.
import org.apache.spark.rdd.RDD

object LoopAfterComment:
  def run(rows: RDD[Int]): Int =
    var rounds = 0
    val shift = rows.sparkContext.broadcast(2) // want leak
    /* twice */ for _ <- 1 to 2 do
      rows.map(_ + shift.value).count()
      rounds += 1
    rounds
