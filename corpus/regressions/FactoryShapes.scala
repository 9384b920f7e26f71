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

  def lend(sc: SparkContext)(use: Broadcast[Int] => Unit): Unit = {
    val lent = sc.broadcast(4)
    try Seq(lent).foreach(use)
    finally lent.destroy()
  }

  def borrow(sc: SparkContext): Long = {
    var rows = sc.parallelize(1 to 3)
    lend(sc)(table => rows = rows.map(_ + table.value))
    rows.count() // want use-after-destroy
  }

  def keyed(sc: SparkContext): (Int, Broadcast[Int]) = 1 -> sc.broadcast(5)

  var kept: Option[Broadcast[Int]] = None

  // This one is no factory, since the handle may be the one that is kept.
  def keptOrNew(sc: SparkContext) = kept getOrElse sc.broadcast(6)

  def byKey(sc: SparkContext): Int = {
    val (key, table) = keyed(sc) // want leak
    key + table.value + keptOrNew(sc).value
  }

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
