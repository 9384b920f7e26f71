// no fix: the release is all that its branch does.
import org.apache.spark.SparkContext

object ReleasedInEveryBranch {
  def run(sc: SparkContext, n: Int): Any = {
    val ids = sc.broadcast(Set(1, 2, 3)) // want leak-on-exception
    if (n == 1) {
      ids.destroy()
      return 0L
    }
    val found = sc.parallelize(1 to 8).filter(x => ids.value(x / (2 - n))).count()
    found match {
      case 0 => ids.destroy()
      case _ => ids.destroy(); sc.setJobDescription("found some")
    }
    found
  }
}
