import org.apache.spark.SparkContext

// The condition runs a job, so it stays when its release moves.
object GuardHasEffect {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    val seen = sc.longAccumulator
    if (rows.map { x => seen.add(1); x + offset.value }.count() > n * 4) {
      offset.destroy()
    }
    seen.value
  }
}
