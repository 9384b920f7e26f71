// The sequence is `AutoCloseable`.
import org.apache.spark.SparkContext

object CloseOwnSeq {
  class Rows extends Seq[Int] with AutoCloseable with Serializable { @volatile var open = true; def apply(i: Int) = if (open) 1 else -1; def length = 1; def iterator = Iterator(apply(0)); def close(): Unit = open = false }
  def load(): Seq[Int] = new Rows
  def work(sc: SparkContext, n: Int) = {
    val d = load()
    val b = sc.broadcast(d) // want leak
    sc.parallelize(1 to 4, 2).map(_ + b.value.head).count()
    d
  }
  def run(sc: SparkContext, n: Int): Any = { val d = work(sc, n); Thread.sleep(400); d(0) }
}
