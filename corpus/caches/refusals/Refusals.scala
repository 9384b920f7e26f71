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

  def everyColumn(orders: DataFrame): Long = {
    val all = orders.select("*").cache() // want cache-leak
    all.count()
  }

  def withATwin(orders: DataFrame): Unit = {
    val twin = orders.filter("late")
    val late = orders.filter("late").cache() // want cache-leak
    println(late.count())
    twin.write.mode("overwrite").parquet("orders")
  }

  def beforeALaterJob(orders: DataFrame, other: DataFrame): Long = {
    if (other.columns.nonEmpty) {
      val small = orders.filter("small").cache() // want cache-leak
      println(small.count())
    }
    other.count()
  }

  def returningOtherWork(orders: DataFrame, other: DataFrame): DataFrame = {
    val large = orders.filter("large").cache() // want cache-leak
    other.limit(large.count().toInt)
  }

  def keptOnRequest(orders: DataFrame, keep: Boolean): Long = {
    val gifts = orders.filter("gift").cache() // want cache-leak
    val total = gifts.count()
    if (!keep) gifts.unpersist()
    total
  }

  def equalInEachRound(orders: DataFrame): Unit =
    for (day <- 1 to 3) {
      val returned = orders.filter("returned").cache() // want cache-leak
      println(returned.filter(s"day = $day").count())
    }

  def builtOnTheOldOne(rows: RDD[Int]): Long = {
    var current = rows.map(_ + 1).cache()
    for (_ <- 1 to 3) current = current.map(_ + 1).cache() // want cache-leak
    try current.count()
    finally current.unpersist()
  }
}
