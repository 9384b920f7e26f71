// no fix: others may have cached each of these plans, or may still need it
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{DataFrame, SparkSession}

object Refusals {
  def aBareFile(spark: SparkSession): Long = {
    val orders = spark.read.parquet("orders").cache() // want cache-leak
    orders.count()
  }

  def givenToALibrary(orders: DataFrame): Unit = {
    val paid = orders.filter("paid").cache() // want cache-leak
    println(paid.count())
    com.example.Reports.schedule(paid)
  }

  def perhapsAParameter(rows: RDD[Int], all: Boolean): Long = {
    val chosen = if (all) rows else rows.filter(_ > 0).cache() // want cache-leak
    chosen.count()
  }

  def builtOnTheOldOne(rows: RDD[Int]): Long = {
    var current = rows.map(_ + 1).cache()
    for (_ <- 1 to 3) current = current.map(_ + 1).cache() // want cache-leak
    try current.count()
    finally current.unpersist()
  }
}
