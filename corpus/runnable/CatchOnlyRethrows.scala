import org.apache.spark.SparkContext
import scala.util.control.NonFatal

// The `catch` gives way to the `finally`.
object CatchOnlyRethrows {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    try {
      rows.map(_ / (2 - n) + offset.value).sum()
    } catch {
      case NonFatal(failure) =>
        offset.destroy()
        throw failure
    }
  }
}
