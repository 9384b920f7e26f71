// no fix: only a plain statement moves into a `finally`.
import org.apache.spark.SparkContext

object ReleasedByLocalDef {
  def run(sc: SparkContext, n: Int): Any = {
    val limit = sc.broadcast(5) // want leak-on-path
    def cleanUp(): Unit = limit.destroy()
    if (n == 1) return "skipped"
    val kept = sc.parallelize(1 to 9).filter(_ / (2 - n) < limit.value).count()
    cleanUp()
    kept
  }
}
