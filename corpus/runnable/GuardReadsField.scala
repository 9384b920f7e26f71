import org.apache.spark.SparkContext

// The condition reads a field, so it goes with its release.
object GuardReadsField {
  case class Conf(cleanUp: Boolean)

  def run(sc: SparkContext, n: Int): Any = {
    val conf = Conf(n == 0)
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    if (conf.cleanUp) {
      offset.destroy()
    }
    sum
  }
}
