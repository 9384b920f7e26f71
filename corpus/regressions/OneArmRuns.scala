// Of two releases, only one runs on any path.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import scala.util.Try

object OneArmRuns {
  def recovered(sc: SparkContext): Try[Int] = { val b = sc.broadcast(1); Try(sc.parallelize(1 to 4).map(_ + b.value).sum()).map { _ => b.destroy(); 1 }.recover { case _ => b.destroy(); 0 } }

  def failed(sc: SparkContext): Unit = {
    val b = sc.broadcast(1)
    val total = Try(sc.parallelize(1 to 4).map(_ + b.value).sum())
    total.foreach(_ => b.destroy())
    total.failed.foreach(_ => b.destroy())
  }

  def onlyOnFailure(sc: SparkContext): Try[Double] = {
    val b = sc.broadcast(1) // want leak-on-path
    Try(sc.parallelize(1 to 4).map(_ + b.value).sum()).recover { case _ => b.destroy(); 0.0 }
  }

  def either(sc: SparkContext, n: Option[Int]): Either[Unit, Unit] = { val b = sc.broadcast(1); n.map(_ => b.destroy()).toRight(b.destroy()) }
  def when(sc: SparkContext, ok: Boolean): Unit = { val b = sc.broadcast(1); Option.when(ok)(b.destroy()).getOrElse(b.destroy()) }
  def madeWhen(sc: SparkContext, ok: Boolean): Unit = { val b = Option.when(ok)(sc.broadcast(1)); if (ok) b.get.destroy() }

  def withCallback(sc: SparkContext, onError: Broadcast[Int] => Unit): Unit = {
    val b = sc.broadcast(1) // want leak-on-path
    try sc.parallelize(1 to 4).map(_ + b.value).sum() catch { case e: Exception => onError(b); throw e }
    b.destroy()
  }

  def caller(sc: SparkContext): Unit = withCallback(sc, _.destroy())
}
