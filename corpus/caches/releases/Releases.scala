import scala.collection.mutable.ArrayBuffer

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.storage.StorageLevel

/** Each cache here is released, or is someone else's to release. */
class Releases(spark: SparkSession, settings: Settings) {
  private val members = spark.read.parquet("members").filter("active").cache()

  def inASequence(left: RDD[Int], right: RDD[Int]): Long = {
    val first = left.map(_ + 1).cache()
    val second = right.map(_ + 1).cache()
    val total = first.count() + second.count()
    Seq(first, second).foreach(_.unpersist())
    total
  }

  def inABuffer(parts: Seq[RDD[Int]]): Long = {
    val held = ArrayBuffer.empty[RDD[Int]]
    try parts.map { part =>
      val even = part.filter(_ % 2 == 0).cache()
      held += even
      even.count()
    }.sum
    finally held.foreach(_.unpersist())
  }

  def inAnOption(rows: RDD[Int], wanted: Boolean): Long = {
    val extra = if (wanted) Some(rows.map(_ * 2)) else None
    extra.foreach(_.cache())
    val total = extra.map(_.count()).getOrElse(0L)
    extra.foreach(_.unpersist())
    total
  }

  def byALambda(rows: DataFrame): Long = {
    val paid = rows.filter("paid").cache()
    val cleanUp = () => paid.unpersist()
    try paid.count()
    finally cleanUp()
  }

  def byTheSamePlan(rows: DataFrame): Long = {
    val paid = rows.filter("paid").cache()
    try paid.count()
    finally paid.alias("p").unpersist()
  }

  def perhapsByARename(rows: DataFrame): Long = {
    val paid = rows.filter("paid").cache()
    try paid.count()
    finally paid.withColumnRenamed("paid", "settled").unpersist()
  }

  def byClearing(rows: DataFrame): Long =
    try rows.filter("paid").cache().count()
    finally spark.catalog.clearCache()

  private def reset(): Unit = spark.catalog.clearCache()

  def byAHelperThatClears(rows: DataFrame): Long =
    try rows.filter("paid").cache().count()
    finally reset()

  def underAFlagBesideIt(rows: RDD[Int]): Long = {
    val isOurs = if (rows.getStorageLevel == StorageLevel.NONE) {
      rows.cache()
      true
    } else false
    val total = rows.count()
    if (isOurs) rows.unpersist()
    total
  }

  def ofAReactiveStream(numbers: reactor.core.publisher.Flux[Int]): Unit = numbers.map(_ + 1).cache().subscribe()

  def underItsLevel(rows: RDD[Int]): Long = {
    val even = rows.filter(_ % 2 == 0).persist(StorageLevel.DISK_ONLY)
    val total = even.count()
    if (even.getStorageLevel != StorageLevel.NONE) even.unpersist()
    total
  }

  def underTheSameCall(rows: RDD[Int]): Long = {
    val even = rows.filter(_ % 2 == 0)
    if (settings.isOn("cache")) even.cache()
    val total = even.count()
    if (settings.isOn("cache")) even.unpersist()
    total
  }

  def throughTheSameRdd(rows: DataFrame): Long =
    try rows.rdd.cache().count()
    finally rows.rdd.unpersist()

  def ofATable(): Long = spark.table("stores").cache().count()

  def ofAParameter(rows: DataFrame): Long = rows.cache().count()

  def underLazyWork(rows: DataFrame): DataFrame = rows.filter("paid").cache().join(members, "id")

  def ofAnotherLibrary(entities: javax.persistence.EntityManager, order: AnyRef): Unit = entities.persist(order)
}

object Nightly {
  private def load(spark: SparkSession): Long = spark.read.parquet("orders").filter("paid").cache().count()

  def main(arguments: Array[String]): Unit = println(load(SparkSession.builder().getOrCreate()))
}
