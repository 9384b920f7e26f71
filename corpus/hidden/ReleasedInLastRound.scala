import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object ReleasedInLastRound {
  def indexed(rows: RDD[Int], last: Int): Unit = {
    val shared = rows.sparkContext.broadcast(1)
    for (i <- 0 to last) {
      println(rows.filter(_ > shared.value + i).count())
      if (i == last) shared.destroy()
    }
  }

  def counted(rows: RDD[Int], rounds: Int): Int = {
    val shared = rows.sparkContext.broadcast(1)
    var i = 0
    while (i < rounds) {
      println(rows.filter(_ > shared.value).count())
      val isLast = i + 1 >= rounds
      if (isLast) shared.destroy()
      i += 1
    }
    shared.value // want use-after-destroy
  }

  def paged(sc: SparkContext, pages: Iterator[RDD[Int]]): Unit = {
    val shared = sc.broadcast(1)
    while (pages.hasNext) {
      println(pages.next().filter(_ > shared.value).count())
      if (!pages.hasNext) shared.destroy()
    }
  }

  def numbered(sc: SparkContext, days: Seq[RDD[Int]]): Unit = {
    val shared = sc.broadcast(1)
    days.zipWithIndex.foreach { case (day, i) =>
      println(day.filter(_ > shared.value).count())
      if (i != days.size - 1) println("more") else shared.destroy()
    }
  }

  def first(sc: SparkContext): Unit = {
    val shared = sc.broadcast(1) // want leak-on-path
    for (i <- 0 until 3) {
      println(shared.value) // want use-after-destroy
      if (i == 0) shared.destroy()
    }
  }

  def everyRound(sc: SparkContext): Unit = {
    val shared = sc.broadcast(1)
    for (i <- 1 to 3) {
      println(shared.value) // want use-after-destroy
      if (i == 3) println("done")
      shared.destroy()
    }
  }

  def madeInEachRound(sc: SparkContext, last: Int): Unit =
    for (i <- 0 to last) {
      val shared = sc.broadcast(i) // want leak-on-path
      println(shared.value)
      if (i == last) shared.destroy()
    }
}
