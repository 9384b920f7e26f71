import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// The survey skips a function whose tree shows that it returns no broadcast. None of these may be skipped.
object FactoryShapes {
  class Stats(val count: Int)

  def throughLocal(sc: SparkContext): Broadcast[Int] = {
    def make(): Broadcast[Int] = sc.broadcast(1)
    make()
  }

  def besideAnObject(sc: SparkContext): (Stats, Broadcast[Int]) = {
    val made = sc.broadcast(2)
    (new Stats(1), made)
  }

  def inAList(sc: SparkContext): List[Broadcast[Int]] = List(1, 2).map(n => sc.broadcast(n))

  def first(sc: SparkContext): Int = {
    val table = throughLocal(sc) // want leak
    table.value
  }

  def second(sc: SparkContext): Int = {
    val (stats, table) = besideAnObject(sc) // want leak
    stats.count + table.value
  }

  def third(sc: SparkContext): Int = {
    val tables = inAList(sc) // want leak
    tables.map(_.value).sum
  }
}
