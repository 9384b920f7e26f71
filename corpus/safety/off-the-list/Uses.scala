// no fix: Spark would close the value, or a library may run the block later.
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.example.{Client, Store, Tracer}

class Lookup extends AutoCloseable { def size = 1; def close(): Unit = () }
class WideLookup extends Lookup

object Uses {
  def joined(rows: RDD[Int], isWide: Boolean): Unit = {
    val table = rows.context.broadcast(if (isWide) new WideLookup else new Lookup) // want leak
    println(rows.map(_ + table.value.size).count())
  }

  def typeArgument(rows: RDD[Int]): Unit = {
    val table = rows.context.broadcast[Lookup](Store.load()) // want leak
    println(rows.map(_ + table.value.size).count())
  }

  def declared(rows: RDD[Int]): Unit = {
    val table: Broadcast[Lookup] = rows.context.broadcast(Store.load()) // want leak
    println(rows.map(_ + table.value.size).count())
  }

  def traced(rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1) // want leak
    Tracer.get().debug { rows.map(_ + step.value).count() }
  }

  def inTask(rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1) // want leak
    rows.foreachPartition { _ => Client.open().later { step.value } }
  }
}
