import org.apache.spark.SparkContext

// The arm stays, without its braces.
object OneArmEmpties {
  def run(sc: SparkContext, n: Int): Any = {
    val rows = sc.parallelize(1 to 4)
    val offset = sc.broadcast(3) // want leak-on-path
    val sum = rows.map(_ / (2 - n) + offset.value).sum()
    n match {
      case 0 => {
        offset.destroy()
      }
      case _ => println("kept")
    }
    sum
  }
}
