import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object StoredByIndex {
  private def tables(sc: SparkContext): Array[Broadcast[Int]] = Array(sc.broadcast(1), sc.broadcast(2))

  private def withOwn(sc: SparkContext, shared: Broadcast[Int]): Array[Broadcast[Int]] = {
    val all = tables(sc)
    all(0).destroy()
    all(0) = shared
    all
  }

  def run(rows: RDD[Int]): Long = {
    val all = withOwn(rows.sparkContext, rows.sparkContext.broadcast(3))
    try rows.filter(_ > all(0).value).count() finally all.foreach(_.destroy())
  }

  private def kept(sc: SparkContext, all: Array[Broadcast[Int]]): Broadcast[Int] = {
    val shared = sc.broadcast(1)
    all(0) = shared
    shared
  }

  def borrowed(rows: RDD[Int], all: Array[Broadcast[Int]]): Long = {
    val shared = kept(rows.sparkContext, all)
    rows.filter(_ > shared.value).count()
  }
}
