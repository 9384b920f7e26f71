// no fix: the value is closeable, and comes out of a `synchronized` block.
import org.apache.spark.SparkContext

object CloseSync {
  case class Pool(size: Int) extends AutoCloseable { var open = true; def close() = open = false }
  def work(sc: SparkContext, n: Int) = {
    val l = synchronized(Pool(1))
    val b = sc.broadcast(l) // want leak
    println(sc.parallelize(1 to 4, 2).map(_ + b.value.size).sum())
    l
  }
  def run(sc: SparkContext, n: Int): Any = { val r = work(sc, n); Thread.sleep(300); r.open }
}
