import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{DataFrame, SparkSession}

object Rounds {
  def returned(seeds: RDD[Long], steps: Int): RDD[Long] = {
    var seen = seeds
    var frontier = seeds
    for (_ <- 1 to steps) {
      frontier = frontier.map(_ + 1).cache()
      println(frontier.count())
      seen = seen ++ frontier
    }
    seen
  }

  def countedAfterwards(seeds: RDD[Long], steps: Int): Long = {
    var seen = seeds
    var frontier = seeds
    for (_ <- 1 to steps) {
      frontier = frontier.map(_ + 1).cache()
      println(frontier.count())
      seen = seen ++ frontier
    }
    val total = seen.count()
    frontier.unpersist()
    total
  }

  // The next cache is filled, so nothing reads the old one again.
  def superseded(seeds: RDD[Long], steps: Int): RDD[Long] = {
    var frontier = seeds
    for (_ <- 1 to steps) {
      frontier = frontier.map(_ + 1).cache() // want cache-leak
      println(frontier.count())
    }
    frontier
  }
}

object Flags {
  private val KeepAll = false

  def day(spark: SparkSession, name: String, keep: Boolean = false): DataFrame = {
    val rows = spark.read.parquet(name).filter("paid")
    if (keep && name.nonEmpty) rows.cache() else rows
  }

  def report(spark: SparkSession, names: Seq[String], asked: Boolean): Unit =
    for (name <- names) {
      println(day(spark, name).count())
      println(day(spark, name, keep = KeepAll).count())
      println(day(spark, name, true).count()) // want cache-leak
      println(day(spark, name, asked).count()) // want cache-leak
    }

  def own(spark: SparkSession): Long = {
    val rows = spark.range(9).filter("id > 2")
    if (KeepAll) rows.cache()
    rows.count()
  }
}
