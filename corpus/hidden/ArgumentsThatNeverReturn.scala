import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

import org.example.Settings

// None of these lines is sure to throw, so the code after it is checked.
object ArgumentsThatNeverReturn {
  private def orElse[T](value: Option[T], fallback: => T): T = value.getOrElse(fallback)
  private def die(reason: String): Nothing = sys.error(reason)

  def byName(sc: SparkContext, floor: Option[Int]): Unit = {
    val shared = sc.broadcast(orElse(floor, throw new IllegalStateException)) // want leak
    println(shared.value)
  }

  def library(sc: SparkContext): Unit = {
    val floor = Settings.lookUp("floor", ???)
    Settings.load().left.foreach(sys.error)
    Settings.parse().fold(sys.error, identity)
    val shared = sc.broadcast(floor) // want leak
    println(shared.value)
  }

  def cached(sc: SparkContext, known: scala.collection.mutable.Map[String, Int], broken: Boolean): Unit = {
    val floor = known.getOrElseUpdate("floor", die("no floor"))
    broken && { throw new IllegalStateException }
    require(floor > 0, sys.exit(1))
    Seq(1, 2).collect { case 3 => die("three") }
    val shared = sc.broadcast(floor) // want leak
    println(shared.value)
  }

  def unread(sc: SparkContext): Int = {
    val shared = sc.broadcast(1)
    lazy val missing = throw new NoSuchElementException
    shared.destroy()
    shared.value // want use-after-destroy
  }

  def skipped(sc: SparkContext): Unit = {
    val shared = sc.broadcast(1) // want leak-on-path
    println(sys.env.getOrElse("OUT", throw new IllegalStateException) + shared.value)
    shared.destroy()
  }

  private def strict(value: Int): Int = value

  def byValue(sc: SparkContext): Int = {
    val shared = sc.broadcast(1)
    shared.destroy()
    strict(throw new IllegalStateException)
    shared.value
  }
}
