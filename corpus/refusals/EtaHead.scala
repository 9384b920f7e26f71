// no fix: `head` becomes a function, which runs its job later.
import org.apache.spark.SparkContext
import org.apache.spark.sql.{Column, SparkSession}
import org.apache.spark.sql.functions.{col, lit, udf}

object EtaHead {
  def work(sc: SparkContext, n: Int) = {
    val spark = SparkSession.builder().getOrCreate()
    val b = sc.broadcast(3) // want leak
    val f = udf((x: Long) => x + b.value)
    val df = spark.range(3).select(f(col("id")))
    Option[Int => Array[org.apache.spark.sql.Row]](df.head)
  }
  def run(sc: SparkContext, n: Int): Any = work(sc, n).get(2).toList
}
