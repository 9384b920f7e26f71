// no fix: the release is all that its branch does.
import org.apache.spark.SparkContext

object ConditionChangesInBetween {
  def run(sc: SparkContext, n: Int): Any = {
    var owned = true
    val table = sc.broadcast(Vector(3, 4)) // want leak-on-path
    try {
      if (n == 1) owned = false
      sc.parallelize(0 to 3).map(i => table.value(i % 2) / (2 - n)).sum()
    } finally {
      if (owned) table.destroy()
    }
  }
}
