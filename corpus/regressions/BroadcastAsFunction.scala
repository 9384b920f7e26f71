// A broadcast that is made without a plain call is followed or reported, never passed over.
import org.apache.spark.SparkContext

object BroadcastAsFunction {
  def placeholder(sc: SparkContext, ids: Seq[Int]): Int = ids.map(sc.broadcast(_)).size // want leak
  def method(driver: SparkContext, ids: Seq[Int]): Int = ids.map(driver.broadcast).size // want leak
  def imported(sc: SparkContext, ids: Seq[Int]): Int = { import sc._; ids.map(broadcast).size } // want not-analysed
  def renamed(sc: SparkContext): Int = { import sc.{broadcast => share}; share(1).value } // want not-analysed
  def default(sc: SparkContext)(n: Int = sc.broadcast(1).value): Int = n // want not-analysed
  final case class Hint(broadcast: Boolean)
  def field(hint: Hint): Unit = println(hint.broadcast)
  def
  nameOnNextLine(sc: SparkContext): Int = sc.broadcast(1).value // want leak
}
