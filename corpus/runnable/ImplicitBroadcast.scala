// no fix: any call may take an implicit handle, and the proof does not follow that.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object ImplicitBroadcast {
  private def weigh(rows: RDD[Int], n: Int)(implicit weight: Broadcast[Int]): Double =
    rows.map(_ * weight.value / (2 - n)).sum()

  def run(sc: SparkContext, n: Int): Any = {
    implicit val weight: Broadcast[Int] = sc.broadcast(4) // want leak
    weigh(sc.parallelize(1 to 4), n)
  }
}
