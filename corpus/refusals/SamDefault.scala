// no fix: the lambda stands for a trait whose `apply` defers it.
import org.apache.spark.SparkContext

object SamDefault {
  trait Step { def go(x: Int): Int; def apply(x: Int): () => Int = () => go(x) }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want lazy-escape
    val s: Step = x => x + b.value
    s(1)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).apply()
}
