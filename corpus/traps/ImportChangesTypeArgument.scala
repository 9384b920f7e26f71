// no fix: after the import, `Map` is no longer the type that `use` takes.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object ImportChangesTypeArgument {
  def use(sc: SparkContext, b: Broadcast[Map[Int, Int]]): Double = sc.parallelize(1 to 4, 2).map(x => b.value.getOrElse(x, 0)).sum()

  def work(sc: SparkContext, n: Int) = {
    val table = Map(1 -> 2)
    import scala.collection.mutable._
    val seen = ArrayBuffer(1)
    use(sc, sc.broadcast(table)) + seen.size // want leak
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, n)
}
