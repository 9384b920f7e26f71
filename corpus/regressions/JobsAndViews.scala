// Which calls run a job, which work a shuffle leaves behind, and which view a name means.
import org.apache.spark.HashPartitioner
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.functions.{col, udf}

object JobsAndViews {
  def combinedOnBothSides(pairs: RDD[(Int, Int)]): Long = {
    val cap = pairs.context.broadcast(9)
    val sums = pairs.aggregateByKey(0)(_ + _, (a, b) => (a + b).min(cap.value))
    try sums.count() finally cap.destroy()
    sums.count() // want use-after-destroy
  }

  def keyedBeforeTheShuffle(rows: RDD[Int]): Long = {
    val width = rows.context.broadcast(9)
    val groups = rows.groupBy(_ % width.value)
    try groups.count() finally width.destroy()
    groups.count()
  }

  def joinedWithoutShuffle(left: RDD[(Int, Int)], right: RDD[(Int, Int)]): Long = {
    val layout = new HashPartitioner(2)
    val step = left.context.broadcast(1)
    val joined = left.partitionBy(layout).mapValues(_ + step.value).join(right.partitionBy(layout))
    try joined.count() finally step.destroy()
    joined.count() // want use-after-destroy
  }

  def sortingSamples(rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1)
    val moved = rows.map(_ + step.value)
    step.destroy()
    moved.zipWithIndex() // want use-after-destroy
  }

  def commandInValue(spark: SparkSession): Unit = {
    val step = spark.sparkContext.broadcast(1L)
    val view = "Staged"
    spark.range(4).select(udf((x: Long) => x + step.value).apply(col("id"))).createOrReplaceTempView(view)
    step.destroy()
    val statement = s"""
      |cache table copied as
      |select * from $view""".stripMargin
    spark.sql(statement) // want use-after-destroy
    spark.catalog.dropTempView(view)
  }

  def commandHasFinished(spark: SparkSession): Unit = {
    val step = spark.sparkContext.broadcast(1L)
    spark.range(4).select(udf((x: Long) => x + step.value).apply(col("id"))).createOrReplaceTempView("staged")
    val result = try spark.sql("INSERT INTO totals SELECT * FROM staged") finally step.destroy()
    spark.sql("DROP VIEW staged")
    result.show()
  }

  def viewOverView(spark: SparkSession): Unit = {
    val step = spark.sparkContext.broadcast(1L) // want lazy-escape
    spark.range(4).select(udf((x: Long) => x + step.value).apply(col("id"))).createOrReplaceTempView("inner_rows")
    spark.sql("CREATE OR REPLACE TEMP VIEW outer_rows AS SELECT * FROM inner_rows")
    spark.catalog.dropTempView("inner_rows")
  }

  def functionOfTheViewsName(spark: SparkSession): Unit = {
    val step = spark.sparkContext.broadcast(1L) // want lazy-escape
    spark.udf.register("stepped", (x: Long) => x + step.value)
    spark.catalog.dropTempView("stepped")
  }
}
