// no fix: an override closes the session.
import org.apache.spark.SparkContext
import org.apache.spark.sql.SparkSession

object StopCloseTrait {
  trait Env { def end(k: Int): Int }
  class Live(spark: SparkSession) extends Env { def end(k: Int): Int = { spark.close(); k } }
  def env(): Env = new Live(SparkSession.builder().getOrCreate())
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak
    env().end(sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
