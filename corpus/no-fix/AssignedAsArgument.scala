// no fix: in Scala 2.12, each of these arguments assigns a variable
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.util.Try

object AssignedAsArgument {
  def direct(sc: SparkContext, shared: Broadcast[Int], n: Int): Double = {
    var table = sc.broadcast(1) // want leak|none
    if (n > 0) locally(table = shared)
    sc.parallelize(1 to 3).map(_ + table.value).sum()
  }

  def inConstructor(sc: SparkContext, shared: Broadcast[Int]): Double = {
    var table = sc.broadcast(1) // want leak|none
    println(new Tuple1(table = shared))
    sc.parallelize(1 to 3).map(_ + table.value).sum()
  }

  def make(sc: SparkContext, shared: Broadcast[Int], n: Int): Broadcast[Int] = {
    var table = sc.broadcast(1)
    if (n > 0) Try(table = shared)
    table
  }

  def throughFactory(sc: SparkContext, shared: Broadcast[Int]): Int = {
    val table = make(sc, shared, 1)
    table.value
  }
}
