// no fix: the broadcast has no name.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object UnboundInOneBranch {
  private def above(rows: RDD[Int], floor: Broadcast[Int], n: Int): Long = rows.filter(_ / (2 - n) > floor.value).count()

  def run(sc: SparkContext, n: Int): Any = {
    val floors = if (n == 1) Nil else List(2)
    if (floors.isEmpty) 0L else above(sc.parallelize(1 to 9), sc.broadcast(floors.head), n) // want leak
  }
}
