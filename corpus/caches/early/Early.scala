import org.apache.spark.rdd.RDD
import org.apache.spark.sql.DataFrame

object Early {
  def returnedUnfilled(orders: DataFrame): DataFrame = {
    val paid = orders.filter("paid").cache()
    val large = paid.filter("cents > 100")
    paid.unpersist() // want cache-dropped-early
    large
  }

  def childOnlyPeeked(rows: RDD[Int]): Long = {
    val parent = rows.map(_ + 1).cache()
    val child = parent.map(_ * 2).cache()
    child.take(1)
    parent.unpersist() // want cache-dropped-early
    try child.count()
    finally child.unpersist()
  }

  def childFilledThroughItsOwnChild(rows: RDD[Int]): Long = {
    val parent = rows.map(_ + 1).cache()
    val child = parent.map(_ * 2).cache()
    val both = child.union(parent).cache()
    both.count()
    parent.unpersist()
    try child.count() + both.count()
    finally Seq(child, both).foreach(_.unpersist())
  }

  def pastAShuffleThatRan(pairs: RDD[(Int, Int)]): Long = {
    val parent = pairs.mapValues(_ + 1).cache()
    val sums = parent.reduceByKey(_ + _)
    sums.count()
    parent.unpersist()
    sums.count()
  }

  def builtAfterTheRelease(rows: RDD[Int]): Long = {
    val parent = rows.map(_ + 1).cache()
    parent.count()
    parent.unpersist()
    parent.filter(_ > 1).count()
  }
}
