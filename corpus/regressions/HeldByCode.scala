// Ways in which a function value or an object keeps a broadcast that no lambda names.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.functions.{col, udf}

object Pricing {
  def scaled(factor: Broadcast[Int], floor: Int)(rows: RDD[Int]): RDD[Int] = rows.map(_ * factor.value + floor)
  def counted(factor: Broadcast[Int])(frame: DataFrame): DataFrame = {
    println(frame.filter(udf((x: Long) => x > factor.value).apply(col("id"))).count())
    frame
  }
  def free(log: String)(handle: Broadcast[Int]): Unit = handle.destroy()
}

class Adder(step: Broadcast[Int]) extends Serializable {
  def add(times: Int)(x: Int): Int = x + times * step.value
  def make(x: Int): Adder = new Adder(step)
  def plain(x: Int): Option[Int] = Some(x + step.value)
}

trait HasWeight {
  def weight: Broadcast[Int]
  val weigh: Int => Int = x => x * weight.value
}
class Weigher(val weight: Broadcast[Int]) extends HasWeight with Serializable
class Later(label: String)(compute: => Long) { def get: Long = compute }
class Labeller(implicit prefix: Broadcast[String]) extends Serializable { def label(x: Int): String = prefix.value + x }
case class Cell(x: Int, table: Broadcast[Int])

object HeldByCode {
  def curriedLocal(rows: RDD[Int]): Long = {
    val step = rows.context.broadcast(1)
    def add(by: Broadcast[Int])(x: Int): Int = x + by.value
    val moved = rows.map(add(step))
    step.destroy()
    moved.count() // want use-after-destroy
  }

  def expandedByUnderscore(rows: RDD[Int]): RDD[Int] = {
    val factor = rows.context.broadcast(2) // want lazy-escape
    val scale = Pricing.scaled(factor, 0) _
    scale(rows)
  }

  def curriedOnAnObject(rows: RDD[Int]): RDD[Int] = {
    val step = rows.context.broadcast(1) // want lazy-escape
    rows.map(new Adder(step).add(2))
  }

  def completedByTransform(frame: DataFrame): DataFrame = {
    val factor = frame.sparkSession.sparkContext.broadcast(2) // want leak
    frame.transform(Pricing.counted(factor))
  }

  def completedByForeach(sc: SparkContext): Unit = {
    val first = sc.broadcast(1)
    Seq(first).foreach(Pricing.free("done"))
  }

  def inheritedValue(rows: RDD[Int]): RDD[Int] = {
    val weight = rows.context.broadcast(3) // want lazy-escape
    rows.map(new Weigher(weight).weigh)
  }

  def byNameInSecondList(rows: RDD[Int]): Later = {
    val floor = rows.context.broadcast(3) // want lazy-escape
    new Later("count")(rows.filter(_ > floor.value).count())
  }

  def implicitForConstructor(rows: RDD[Int]): RDD[String] = {
    implicit val prefix: Broadcast[String] = rows.context.broadcast("p") // want lazy-escape
    rows.map(new Labeller().label)
  }

  def importedByName(rows: RDD[Int]): RDD[Int] = {
    val step = rows.context.broadcast(1) // want lazy-escape
    val adder = new Adder(step)
    import adder.add
    rows.map(add(1))
  }

  def taskReturnsCells(rows: RDD[Int]): Array[Cell] = {
    val table = rows.context.broadcast(1) // want lazy-escape
    rows.mapPartitions(part => part.map(x => Cell(x, table))).collect()
  }

  def taskReturnsFunctions(rows: RDD[Int]): Array[Int => Int] = {
    val step = rows.context.broadcast(1) // want lazy-escape
    rows.map(x => (y: Int) => x + y + step.value).collect()
  }

  def taskAsksAnObject(rows: RDD[Int]): Array[Adder] = {
    val step = rows.context.broadcast(1) // want lazy-escape
    val adder = new Adder(step)
    rows.map(x => adder.make(x)).collect()
  }

  def taskReturnsData(rows: RDD[Int]): Array[AnyRef] = {
    val step = rows.context.broadcast(1) // want leak
    val adder = new Adder(step)
    rows.map(x => (adder.plain(x), step.value).asInstanceOf[AnyRef]).collect()
  }

  def viewOfWork(parts: Seq[RDD[Int]]): Vector[RDD[Int]] = {
    val step = parts.head.context.broadcast(1) // want lazy-escape
    parts.view.map(part => Pricing.scaled(step, 0)(part)).toVector
  }

  def viewStaysLazy(sc: SparkContext) = {
    val step = sc.broadcast(1) // want lazy-escape
    (1 to 9).view.map(_ + step.value).takeRight(2) :+ 0
  }

  def filterHasRun(sc: SparkContext): List[Int] = {
    val floor = sc.broadcast(1)
    try List(1, 2).withFilter(_ > floor.value).map(_ + 1) finally floor.destroy()
  }

  def firstMatch(parts: Seq[RDD[Int]], sc: SparkContext): Option[RDD[Int]] = {
    val step = sc.broadcast(1) // want lazy-escape
    parts.collectFirst { case part if part.getNumPartitions > 1 => part.map(_ + step.value) }
  }

  def eitherWithBlocks(input: Either[String, RDD[Int]], sc: SparkContext): RDD[Int] = {
    val step = sc.broadcast(1) // want lazy-escape
    input.toOption.fold(sc.emptyRDD[Int])(rows => rows.map(_ + step.value))
  }

  def checkpointedSort(spark: SparkSession): DataFrame = {
    val rank = spark.sparkContext.broadcast(Map(1L -> 2L)) // want lazy-escape
    val ranked = udf((id: Long) => rank.value.getOrElse(id, 0L))
    spark.range(4).toDF().withColumn("rank", ranked(col("id"))).orderBy("rank").checkpoint(true)
  }
}
