// The end of a block comment does not move with the release.
import org.apache.spark.SparkContext

object MoveBlockComment {
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak-on-exception
    val c = sc.parallelize(1 to 4, 2).map(x => if (n == 2) sys.error("x") else x).map(_ + b.value).count()
    /* was:
    // b.unpersist() */
    b.destroy()
    c
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
