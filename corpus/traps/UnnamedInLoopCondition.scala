// no fix: a block cannot take the place of a loop's condition.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object UnnamedInLoopCondition {
  def use(sc: SparkContext, b: Broadcast[Int]): Int = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt

  def work(sc: SparkContext, n: Int) = {
    var i = 0
    do {
      i += 1
    } while (use(sc, sc.broadcast(i)) < 20) // want leak
    i
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
