// no fix: the release is all that its branch does.
import org.apache.spark.SparkContext

object ReleaseIsTheWholeIf {
  def run(sc: SparkContext, n: Int): Any = {
    val ids = sc.broadcast(Set(1, 2, 3)) // want leak-on-path
    val found = sc.parallelize(1 to 8).filter(x => ids.value(x / (2 - n))).count()
    if (n == 0)
      ids.destroy()
    found
  }
}
