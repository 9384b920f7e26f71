import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object HelpersThatNeverReturn {
  private def reject(reason: String): Long = throw new IllegalStateException(reason)
  private def rejectRows(rows: RDD[Int]): Unit = reject(rows.name)
  private def quit(): Unit = sys.exit(1)

  def skips(rows: RDD[Int], bad: Boolean): Unit = {
    val shared = rows.sparkContext.broadcast(1) // want leak-on-path
    if (bad) reject("bad")
    println(shared.value)
    shared.destroy()
  }

  def givenWork(rows: RDD[Int], bad: Boolean): Unit = {
    val shared = rows.sparkContext.broadcast(1) // want leak-on-path
    if (bad) rejectRows(rows.map(_ + shared.value))
    shared.destroy()
  }

  def releasesFirst(rows: RDD[Int], bad: Boolean): Unit = {
    val shared = rows.sparkContext.broadcast(1)
    if (bad) { shared.destroy(); reject("bad") }
    println(shared.value)
    shared.destroy()
  }

  def caught(rows: RDD[Int], bad: Boolean): Unit = {
    val shared = rows.sparkContext.broadcast(1)
    try { if (bad) reject("bad") } catch { case _: IllegalStateException => println(shared.value) }
    shared.destroy()
  }

  def exits(rows: RDD[Int], bad: Boolean): Unit = {
    val shared = rows.sparkContext.broadcast(1)
    println(shared.value)
    if (bad) quit() else shared.destroy()
  }
}

class TotalsSuite extends org.scalatest.funsuite.AnyFunSuite {
  def compare(rows: RDD[Int], differs: Boolean): Unit =
    if (differs) {
      val shared = rows.sparkContext.broadcast(1) // want leak
      fail(s"${rows.filter(_ > shared.value).count()} rows differ")
    }
}

class Importer {
  protected def open(): Unit = throw new UnsupportedOperationException
  private def prepare(): Unit = open()

  def run(sc: SparkContext): Unit = {
    prepare()
    val shared = sc.broadcast(1) // want leak
    println(shared.value)
  }
}

class FileImporter extends Importer {
  override protected def open(): Unit = println("open")
}
