// no fix: on the early exit both names are one broadcast.
import org.apache.spark.SparkContext

object MoveListEarly {
  def go(sc: SparkContext, n: Int): Long = {
    val a = sc.broadcast(1) // want leak-on-path
    val c = if (n == 2) a else sc.broadcast(2) // want leak-on-exception
    val r = sc.parallelize(1 to 4, 2).map(_ + a.value + c.value).count()
    if (n == 2) return r
    Seq(a, c).foreach(_.destroy())
    r
  }
  def run(sc: SparkContext, n: Int): Any = go(sc, n)
}
