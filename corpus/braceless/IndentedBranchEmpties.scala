// no fix: the release is all that its branch does.
import org.apache.spark.rdd.RDD

// The other branch takes the place of the empty one.
object IndentedBranchEmpties:
  def run(rows: RDD[Int], n: Int): Any =
    val offset = rows.context.broadcast(3) // want leak-on-path
    val sum = rows.map(_ + offset.value).sum()
    if n == 0 then
      offset.destroy()
    else
      println("kept")
      println(sum)
    sum
