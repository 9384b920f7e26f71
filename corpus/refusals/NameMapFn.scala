// no fix: to name the broadcast would read the counter before `map` changes it.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object NameMapFn {
  def use(xs: List[Int], b: Broadcast[Int], sc: SparkContext) = sc.parallelize(1 to 4, 2).map(_ + b.value).sum()
  def work(sc: SparkContext, n: Int) = {
    var count = 0
    val next = (x: Int) => { count += 1; x }
    use(List(1, 2).map(next), sc.broadcast(count), sc) // want leak
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
