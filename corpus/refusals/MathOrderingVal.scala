// no fix: the ordering keeps its function.
import org.apache.spark.SparkContext

object MathOrderingVal {
  def go(sc: SparkContext, emit: Ordering[Int] => Unit): Unit = {
    val b = sc.broadcast(3) // want leak
    val order = math.Ordering[Int]((x: Int, y: Int) => x % b.value - y % b.value)
    emit(order)
  }
  def run(sc: SparkContext, n: Int): Any = { var k: Ordering[Int] = null; go(sc, k = _); List(3, 1).sorted(k) }
}
