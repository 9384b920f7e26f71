// no fix: nothing may come before `this(…)`
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object NamingBeforeThis {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()
  class Report(val sum: Double) {
    def this(sc: SparkContext) = {
      this(total(sc, sc.broadcast(3))) // want leak
      println(sum)
    }
  }

  def run(sc: SparkContext, n: Int): Any = {
    new Report(sc).sum
  }
}
