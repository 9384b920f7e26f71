import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// One name serves them all.
object UnnamedInARow {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()

  def run(sc: SparkContext, n: Int): Any = {
    println(total(sc, sc.broadcast(0))) // want leak
    println(total(sc, sc.broadcast(1))) // want leak
    println(total(sc, sc.broadcast(2))) // want leak
  }
}
