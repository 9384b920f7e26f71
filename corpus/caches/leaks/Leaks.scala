import org.apache.spark.rdd.RDD
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.udf

object Leaks {
  def never(orders: DataFrame): Long = {
    val paid = orders.filter("paid").cache() // want cache-leak
    paid.count() + paid.distinct().count()
  }

  def onAPath(rows: RDD[Int]): Long = {
    val even = rows.filter(_ % 2 == 0)
    even.cache() // want cache-leak
    if (even.isEmpty()) return 0L
    val total = even.count()
    even.unpersist(blocking = true)
    total
  }

  def afterAFailure(orders: DataFrame): Long = {
    val open = orders.filter("open").cache() // want cache-leak-on-exception
    val total = open.count()
    open.unpersist()
    total
  }

  def overwritten(rows: RDD[Int]): Long = {
    var bucket = rows.filter(_ == 0).cache()
    var total = bucket.count()
    for (key <- 1 to 3) {
      bucket = rows.filter(_ == key).cache() // want cache-leak
      total += bucket.count()
    }
    bucket.unpersist()
    total
  }

  private def loaded(orders: DataFrame): DataFrame = orders.filter("id > 0").select("id").cache()

  def fromAFactory(orders: DataFrame): Long = {
    val ids = loaded(orders) // want cache-leak
    ids.count()
  }

  def withABroadcast(orders: DataFrame): Long = {
    val rate = orders.sparkSession.sparkContext.broadcast(2) // want leak
    val doubled = udf((cents: Int) => cents * rate.value)
    val priced = orders.withColumn("price", doubled(orders("cents"))).cache() // want cache-leak
    priced.count()
  }
}
