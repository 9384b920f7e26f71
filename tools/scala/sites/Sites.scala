import org.apache.spark.SparkContext
import org.apache.spark.sql.SparkSession

/** Makes broadcasts in forms whose line could be mistaken. Each is made as often as its comment says. */
object Sites {
  def factory(sc: SparkContext, n: Int) = sc.broadcast(n) // made 2

  def main(args: Array[String]): Unit = {
    val spark = SparkSession.builder().getOrCreate()
    val sc = spark.sparkContext
    val first = factory(sc, 1)
    val second = factory(sc, 2)
    val chained = spark
      .sparkContext
      .broadcast(3) // made 1
    val wrapped = sc.broadcast( // made 1
      Seq(1, 2)
        .map(_ + 1)
    )
    val block = sc.broadcast { // made 1
      val n = 4
      n + 1
    }
    val inner = Some(sc
      .broadcast[Int](5)) // made 1
      .get
    a.Twin.make(sc)
    b.Twin.make(sc)
    spark.stop()
  }
}
