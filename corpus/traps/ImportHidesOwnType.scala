// no fix: after the import, `Conf` is another class.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object ImportHidesOwnType {
  case class Conf(k: Int)
  object V2 { case class Conf(s: String) }
  def use(sc: SparkContext, b: Broadcast[Conf]): Double = sc.parallelize(1 to 4, 2).map(_ + b.value.k).sum()

  def work(sc: SparkContext, n: Int) = {
    val conf = Conf(1)
    import V2._
    use(sc, sc.broadcast(conf)) // want leak
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
