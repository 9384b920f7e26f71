// no fix: the call stands among the enumerators of a `for`
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object NamingInForHead {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()

  def run(sc: SparkContext, n: Int): Any = {
    for {
      x <- List(1, 2)
      y <- List(total(sc, sc.broadcast(x))) // want leak
      if total(sc, sc.broadcast(x)) > 0 // want leak
    } yield y
  }
}
