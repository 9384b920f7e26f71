// no fix: without the release and its semicolon, the block would be an argument of `println(k)`.
import org.apache.spark.SparkContext

object ReleaseSeparatesBlock {
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak-on-exception
    val k = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
    println(k)
    b.destroy();
    { val z = k + 1; z }
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
