import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

// One name serves them all.
object IndentedUnnamedInARow:
  def total(rows: RDD[Int], offset: Broadcast[Int]): Double = rows.map(_ + offset.value).sum()

  def run(rows: RDD[Int], n: Int): Any =
    println(total(rows, rows.context.broadcast(1))) // want leak
    println(total(rows, rows.context.broadcast(2))) // want leak
    n
