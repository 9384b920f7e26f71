import org.apache.spark.SparkContext

// The `match` has nothing left to do.
object EveryArmEmpties {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    n match {
      case 0 => offset.destroy()
      case _ => ()
    }
    sum
  }
}
