// no fix: to name the broadcast would open the context before the earlier argument is read.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object NameCtxEffect {
  var opened = 0
  def context(sc: SparkContext): SparkContext = { opened += 1; sc }
  def use(k: Int, b: Broadcast[Int]) = k + b.value
  def work(sc: SparkContext, n: Int) = {
    opened = 0
    use(opened, context(sc).broadcast(1)) // want leak
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
