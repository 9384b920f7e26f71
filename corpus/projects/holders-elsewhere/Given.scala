// The helper destroys the parameter three calls down.
import org.apache.spark.broadcast.Broadcast

object Given {
  def read(rates: Broadcast[Int]): Int = {
    Cleanup.finish(rates)
    rates.value // want use-after-destroy
  }
}
