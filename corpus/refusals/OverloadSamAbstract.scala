// no fix: the lambda stands for the trait of the first overload.
import org.apache.spark.SparkContext

object OverloadSamAbstract {
  trait Scorer { def score(x: Int): Int }
  object Keep extends (Scorer => Unit) { var k: Scorer = null; def apply(s: Scorer) = k = s }
  def use(scorer: Scorer, to: Scorer => Unit): Unit = to(scorer)
  def use(name: String, to: Scorer => Unit): Unit = println(name)
  def go(sc: SparkContext, to: Scorer => Unit): Unit = {
    val b = sc.broadcast(3) // want leak
    use((x: Int) => x + b.value, to)
  }
  def run(sc: SparkContext, n: Int): Any = { go(sc, Keep); Keep.k.score(1) }
}
