// no fix: the variable may be given the caller's broadcast
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// `table = _` is a function that assigns the variable, and no named argument.
object AssignedInBrackets {
  def total(sc: SparkContext, preset: Option[Broadcast[Int]]): Double = {
    var table = sc.broadcast(1)
    preset.foreach(table = _) // want leak-on-overwrite
    sc.parallelize(1 to 3).map(_ + table.value).sum()
  }

  def make(sc: SparkContext, preset: Option[Broadcast[Int]]): Broadcast[Int] = {
    var table = sc.broadcast(1)
    preset.foreach(table = _) // want leak-on-overwrite
    table
  }

  def throughFactory(sc: SparkContext, preset: Option[Broadcast[Int]]): Int = {
    val table = make(sc, preset)
    table.value
  }

  def run(sc: SparkContext, n: Int): Any = {
    val preset = sc.broadcast(5)
    try total(sc, Some(preset)) + throughFactory(sc, Some(preset)) + preset.value
    finally preset.destroy()
  }
}
