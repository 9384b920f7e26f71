// A name means what its scope and imports say, not what the method table or its spelling suggests.
package shop.reports

import org.apache.spark.{SparkContext => Cluster}
import org.apache.spark.broadcast.{Broadcast => Shared}
import org.apache.spark.rdd.RDD

class Dataset(rows: RDD[Int]) { def count(): RDD[Int] = rows.map(_ => 1) }
class Graph { def mask(handle: Shared[Int]): Unit = handle.destroy() }
class Ranker { def top(rows: RDD[Int], n: Int): RDD[Int] = rows.filter(_ < n) }
class Ticket { def broadcast(text: String): String = text }

class Base { def stop(): Unit = () }
trait Logs extends Base { override def stop(): Unit = super.stop() }
class Service(cluster: Cluster) extends Base with Logs {
  private val table = cluster.broadcast(1)
  override def stop(): Unit = { table.destroy(); super.stop() }
}

class Importing(cluster: Cluster) {
  import cluster.{broadcast, parallelize}
  def above(): Long = {
    val floor = broadcast(1) // want leak
    parallelize(1 to 9).filter(_ > floor.value).count()
  }
}

class Bounded[C <: Cluster](engine: C) {
  def above(): Int = engine.broadcast(1).value // want leak
}

object Namesakes {
  type Engine = Cluster

  def ownDataset(rows: RDD[Int], engine: Engine) = {
    val step = engine.broadcast(1) // want lazy-escape
    new Dataset(rows.map(_ + step.value)).count()
  }

  def ownGraph(engine: Engine, graph: Graph): Unit = graph.mask(engine.broadcast(1))

  def actionsName(rows: RDD[Int], rankers: java.util.function.Supplier[Ranker]): RDD[Int] = {
    val step = rows.context.broadcast(1) // want lazy-escape
    rankers.get().top(rows.map(_ + step.value), 3)
  }

  def notAContext(sc: Ticket): Int = sc.broadcast("hello").length
}
