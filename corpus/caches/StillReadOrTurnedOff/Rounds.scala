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

  def ranked(start: org.apache.spark.graphx.Graph[Int, Int], steps: Int): org.apache.spark.graphx.Graph[Int, Int] = {
    var graph = start
    for (_ <- 1 to steps) graph = graph.mapVertices((_, rank) => rank + 1).cache() // want cache-leak
    graph
  }
}

// One program stops its context afterwards, but that says nothing of the library's other users.
object Library {
  def fit(rows: RDD[Long]): Long = rows.map(_ + 1).cache().count() // want cache-leak
  def example(rows: RDD[Long]): Unit = { fit(rows); rows.context.stop() }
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

  def through(spark: SparkSession, keep: Boolean): DataFrame = day(spark, "today", keep)

  def save(spark: SparkSession, keep: Boolean): Long = {
    val rows = spark.range(9).filter("id > 3")
    if (keep) rows.cache()
    rows.count()
  }

  def always(spark: SparkSession, twice: Boolean): DataFrame = {
    val rows = day(spark, "all", keep = true)
    if (twice) rows.cache()
    rows
  }

  def each(spark: SparkSession): Unit =
    while (true) {
      println(through(spark, Switches.Debug).count() + save(spark, false))
      println(always(spark, false).count()) // want cache-leak
      narrowed(spark)
    }

  // Each call leaves a cache, and the `unpersist` reaches another plan.
  def narrowed(spark: SparkSession): Unit = {
    var rows = spark.range(9).filter("id > 4").cache()
    rows = rows.filter("id < 8") // want cache-leak
    rows.count()
    rows.unpersist()
  }
}

object Switches { final val Debug = false }

class Overridable {
  val keep = false

  def count(spark: SparkSession): Long = {
    val rows = spark.range(9).filter("id > 5")
    if (keep) rows.cache() // want cache-leak
    rows.count()
  }
}
