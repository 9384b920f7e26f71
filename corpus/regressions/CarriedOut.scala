// Less usual ways in which a handle, or work that holds it, leaves or is needed.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.DataFrame
import scala.util.{Failure, Success, Try}

object CarriedOut {
  final case class Rejected(rows: RDD[Int]) extends Exception
  final class Shifter(by: Broadcast[Int]) extends Serializable { def moved(n: Int): Int = n + by.value }
  def inEither(sc: SparkContext): Either[String, Broadcast[Int]] = Right(sc.broadcast(1))

  def inFailure(sc: SparkContext): Try[Int] = {
    val b = sc.broadcast(1) // want lazy-escape
    if (sc.isLocal) return Failure(Rejected(sc.parallelize(1 to 4).map(_ + b.value)))
    b.destroy()
    Success(1)
  }

  def renamed(sc: SparkContext, rows: RDD[Int]): RDD[Int] = {
    val b = sc.broadcast(1) // want lazy-escape
    val shifter = new Shifter(b)
    import shifter.{moved => shift}
    rows.map(shift)
  }

  def fromLocalObject(sc: SparkContext, rows: RDD[Int]): RDD[Int] = {
    val b = sc.broadcast(1) // want lazy-escape
    object Local extends Serializable { def shift(n: Int): Int = n + b.value }
    import Local._
    rows.map(shift).map(n => shift(n))
  }

  def iterated(sc: SparkContext, rows: RDD[Int]): RDD[Int] = {
    val b = sc.broadcast(1) // want lazy-escape
    Iterator.iterate(rows)(_.map(_ + b.value)).drop(3).next()
  }

  def converted(sc: SparkContext, ids: List[Int]) = {
    val b = sc.broadcast(1) // want lazy-escape
    ids.to(LazyList).filter(_ > b.value)
  }

  def checkpointedLater(sc: SparkContext, frame: DataFrame): Long = {
    val b = sc.broadcast(1)
    val marked = frame.filter(_.getInt(0) > b.value).checkpoint(eager = false)
    b.destroy()
    marked.count() // want use-after-destroy
  }
}
