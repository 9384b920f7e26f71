import org.apache.spark.rdd.RDD

// The members stand at three depths, but a colon still opens a block of Scala 3.
object RaggedColonLambda {
 val rounds = 3
    val step = 2

  def run(rows: RDD[Int]): Unit = {
    val shift = rows.sparkContext.broadcast(step) // want leak-on-exception
    (1 to rounds).foreach: n =>
      println(rows.map(_ + shift.value + n).count())
      println(n)
    shift.destroy()
  }
}
