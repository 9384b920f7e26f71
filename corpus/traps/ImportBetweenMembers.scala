// no fix: `Iterable` is not the same type in the two signatures.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object ImportBetweenMembers {
  def use(sc: SparkContext, b: Broadcast[Iterable[Int]]): Double = sc.parallelize(1 to 4, 2).map(_ + b.value.size).sum()

  import scala.collection.mutable._

  def work(sc: SparkContext, sizes: Iterable[Int]) = {
    use(sc, sc.broadcast(sizes)) // want leak
  }

  def run(sc: SparkContext, n: Int): Any = work(sc, ArrayBuffer(n))
}
