// Which code runs: one arm of an option, a wrapper's block, a parent's method, and nothing after an abort.
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration.Duration
import scala.concurrent.{Await, Future}
import scala.util.{Try, Using}

trait Disposer { def dispose(handle: Broadcast[Int]): Unit = () }
class RealDisposer extends Disposer { override def dispose(handle: Broadcast[Int]): Unit = handle.destroy() }

class Stage { def shape(rows: RDD[Int]): Option[RDD[Int]] = None }
class KeepingStage extends Stage { override def shape(rows: RDD[Int]): Option[RDD[Int]] = Some(rows) }

class Solver { def solve(rows: RDD[Int]): Long = throw new UnsupportedOperationException }
class CountingSolver extends Solver { override def solve(rows: RDD[Int]): Long = rows.count() }

object Helpers {
  def measured[T](label: String)(body: => T): (T, Long) = {
    val began = System.nanoTime()
    val result = locally(body)
    (result, System.nanoTime() - began)
  }
  def logged[T](body: () => T): T = try body() finally println("done")
  def withSession[T](job: SparkSession => T): T = {
    val spark = SparkSession.builder().getOrCreate()
    try job(spark) finally spark.stop()
  }
  def closing[R <: AutoCloseable, T](resource: R)(job: R => T): T = try job(resource) finally resource.close()
  def die(message: String): Unit = { println(message); sys.exit(1) }
  def reject(message: String) = die(message)
  def free(handle: Broadcast[Int]): Unit = handle.destroy()
}

class Batch(spark: SparkSession) {
  private def halt(): Unit = spark.close()
  private def finish(code: Int): Unit = { println(code); halt() }

  def stopsThroughOwnMethods(): Long = {
    val floor = spark.sparkContext.broadcast(1)
    try spark.sparkContext.parallelize(1 to 9).filter(_ > floor.value).count() finally finish(0)
  }
}

object RunsOnceOrNever {
  def folded(sc: SparkContext, limit: Option[Int]): Int = {
    val step = sc.broadcast(1)
    limit.fold { step.destroy(); 0 } { most => step.destroy(); most }
  }

  def foreachThenTest(sc: SparkContext, limit: Option[Int]): Unit = {
    val step = sc.broadcast(1)
    limit.foreach(_ => step.destroy())
    if (limit.isEmpty) step.destroy()
  }

  def mappedThenNamed(sc: SparkContext, limits: Map[String, Int]): Int = {
    val step = sc.broadcast(1)
    val found = limits.get("a").map { most => step.destroy(); most }
    found.getOrElse { step.destroy(); 0 }
  }

  def oneArmForgets(sc: SparkContext, limit: Option[Int]): Int = {
    val step = sc.broadcast(1) // want leak-on-path
    limit.map { most => step.destroy(); most }.getOrElse(0)
  }

  def inMeasuredBlock(rows: RDD[Int]): Long = {
    val (floor, nanos) = Helpers.measured("load") { rows.context.broadcast(1) } // want leak
    rows.filter(_ > floor.value).count() + nanos
  }

  def inFunctionArgument(rows: RDD[Int]): Long = {
    val floor = Helpers.logged(() => rows.context.broadcast(1))
    try rows.filter(_ > floor.value).count() finally floor.destroy()
  }

  def sessionIsLent(): Long = Helpers.withSession { spark =>
    val floor = spark.sparkContext.broadcast(1)
    spark.sparkContext.parallelize(1 to 9).filter(_ > floor.value).count()
  }

  def closedByOwnHelper(spark: SparkSession): Unit = {
    val floor = spark.sparkContext.broadcast(1)
    Helpers.closing(spark)(_.sparkContext.parallelize(1 to 9).filter(_ > floor.value).count())
    floor.unpersist() // want release-after-stop
  }

  def usingInTry(): Try[Long] = Using(SparkSession.builder().getOrCreate()) { spark =>
    val floor = spark.sparkContext.broadcast(1)
    spark.sparkContext.parallelize(1 to 9).filter(_ > floor.value).count()
  }

  def aborted(rows: RDD[Int], n: Int): Long = {
    val floor = rows.context.broadcast(1)
    if (n < 0) { floor.destroy(); Helpers.reject("negative") }
    try rows.filter(_ > floor.value).count() finally floor.destroy()
  }

  def freedAtShutdown(rows: RDD[Int]): Long = {
    val floor = rows.context.broadcast(1)
    scala.sys.addShutdownHook(Helpers.free(floor))
    rows.filter(_ > floor.value).count()
  }

  def allAwaited(rows: RDD[Int]): Seq[Long] = {
    val floor = rows.context.broadcast(1)
    val jobs = Seq(1, 2).map(n => Future(rows.filter(_ > n + floor.value).count()))
    try Await.ready(Future.sequence(jobs), Duration.Inf) finally floor.destroy()
    jobs.map(Await.result(_, Duration.Inf))
  }

  def getAfterMap(rows: RDD[Int]): Long = {
    val floor = rows.context.broadcast(1) // want leak-on-exception
    val outcome = Try(rows.filter(_ > floor.value).count()).map(_ + 1)
    val total = outcome.get
    floor.destroy()
    total
  }

  def getAfterRelease(rows: RDD[Int]): Long = {
    val floor = rows.context.broadcast(1)
    val outcome = Try(rows.filter(_ > floor.value).count())
    floor.destroy()
    outcome.get
  }

  def placeholderIsOverridden(rows: RDD[Int], solver: Solver): Long = {
    val step = rows.context.broadcast(1) // want leak
    solver.solve(rows.map(_ + step.value))
  }

  def overrideReleases(sc: SparkContext, disposer: Disposer): Unit = disposer.dispose(sc.broadcast(1))

  def overrideReturnsWork(rows: RDD[Int], stage: Stage): Option[RDD[Int]] = {
    val step = rows.context.broadcast(1) // want lazy-escape
    stage.shape(rows.map(_ + step.value))
  }
}
