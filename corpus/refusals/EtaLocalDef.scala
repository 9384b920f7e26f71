// no fix: in Scala 2.12 the method becomes a function, which runs later.
import org.apache.spark.SparkContext

object EtaLocalDef {
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    def total(): Long = sc.parallelize(1 to 4, 2).map(_ + b.value).count()
    val m: Map[String, () => Long] = Map(("a", total))
    m
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).apply("a")()
}
