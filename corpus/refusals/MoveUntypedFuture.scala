// no fix: the closure runs on another thread, even after a failure.
import org.apache.spark.SparkContext
import scala.util.Try
import scala.concurrent.{Await, Future}
import scala.concurrent.duration._
import scala.concurrent.ExecutionContext.Implicits.global

object MoveUntypedFuture {
  val done = new java.util.concurrent.LinkedBlockingQueue[String]()
  val ready = scala.concurrent.Promise.successful(1).future
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak-on-exception
    ready.foreach { _ =>
      Thread.sleep(300)
      done.put(Try(sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt).isSuccess.toString)
    }
    require(n != 2, "bad input")
    val r = done.take()
    b.destroy()
    r
  }
  def run(sc: SparkContext, n: Int): Any = Try(work(sc, n)).getOrElse(done.take())
}
