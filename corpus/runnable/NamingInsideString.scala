// no fix: no statement goes inside a string
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object NamingInsideString {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()

  def run(sc: SparkContext, n: Int): Any = {
    s"sum ${total(sc, sc.broadcast(n))}" // want leak
  }
}
