// no fix: only a plain statement moves into a `finally`.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.collection.mutable.ArrayBuffer

object BufferDrainedAfterJob {
  def run(sc: SparkContext, n: Int): Any = {
    val handles = ArrayBuffer[Broadcast[Int]]()
    var rows = sc.parallelize(1 to 4)
    for (step <- 1 to 3) {
      val shared = sc.broadcast(step) // want leak-on-exception
      handles.append(shared)
      rows = rows.map(_ / (2 - n) + shared.value)
    }
    val total = rows.sum()
    handles.foreach(_.destroy())
    total
  }
}
