// no fix: the function value may keep the handle, and use it after a failure
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object LoanWithoutFinally {
  private def withShared[R](sc: SparkContext, value: Int)(body: Broadcast[Int] => R): R = {
    val shared = sc.broadcast(value) // want leak-on-exception
    val result = body(shared)
    shared.destroy()
    result
  }

  def run(sc: SparkContext, n: Int): Any = withShared(sc, 3) { step =>
    sc.parallelize(1 to 4).map(_ * step.value / (2 - n)).sum()
  }
}
