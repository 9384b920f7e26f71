// What a library stores, starts or defers still holds the broadcast; what it computes at once does not.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.collection.mutable
import scala.concurrent.Future
import scala.concurrent.ExecutionContext.Implicits.global

object LibraryKeepsIt {
  def replaced(sc: SparkContext, tables: java.util.concurrent.ConcurrentMap[String, Broadcast[Int]]): Unit = tables.replace("a", sc.broadcast(1))

  def appended(sc: SparkContext, ids: Iterator[Int]): Iterator[Int] = {
    val b = sc.broadcast(1) // want lazy-escape
    ids ++ Iterator(b.value)
  }

  def traversed(sc: SparkContext): Unit = {
    val b = sc.broadcast(1) // want lazy-escape
    Future.traverse(List(1))(_ => Future(sc.parallelize(1 to 4).map(_ + b.value).sum()))
  }

  def computed(sc: SparkContext, ids: Seq[Int]) = { val b = sc.broadcast(1); try Vector.empty[Int] ++ ids.iterator.map(_ + b.value) finally b.destroy() }

  def filled(sc: SparkContext, ids: Seq[Int]) = {
    val b = sc.broadcast(1)
    val all = mutable.Buffer.empty[Int]
    try all ++= ids.iterator.map(_ + b.value) finally b.destroy()
    all
  }
}
