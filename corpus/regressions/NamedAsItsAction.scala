import org.apache.spark.rdd.RDD

// The last call has the function's name, and is no call of it.
object NamedAsItsAction {
  def count(rows: RDD[Int]): Long = {
    val shared = rows.sparkContext.broadcast(Set(1)) // want leak
    rows.filter(n => shared.value(n)).count()
  }
}
