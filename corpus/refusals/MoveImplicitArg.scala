// no fix: the helper takes an implicit that a `finally` would not see.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object MoveImplicitArg {
  case class Mode(blocking: Boolean)
  def release(b: Broadcast[_])(implicit m: Mode): Unit = b.destroy()
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak-on-exception
    implicit val mode: Mode = Mode(true)
    val c = sc.parallelize(1 to 4, 2).map(x => if (n == 2) sys.error("x") else x).map(_ + b.value).count()
    release(b)
    c
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
