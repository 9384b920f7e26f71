// What is stored through an alias, a getter or a setter lives as long as the object behind it.
import java.util.concurrent.atomic.AtomicReference
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.example.metrics.{Gauges, Panel}
import scala.collection.mutable

class Slot(var rows: RDD[Int]) { def fill(next: RDD[Int]): Unit = rows = next }
class Shelf(val slots: Map[String, Slot]) { def slot(name: String): Slot = slots(name) }
class Rejected(val table: Broadcast[Int]) extends Exception
case class Plan(name: String, limits: Option[Broadcast[Int]])

object Shelves {
  val main = new Shelf(Map.empty)
  val latest = new AtomicReference[Broadcast[Int]]()
  def fresh(): Slot = new Slot(null)
}

object StoredElsewhere {
  def throughPattern(slots: Map[String, Slot], rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1) // want lazy-escape
    slots.get("a") match {
      case Some(slot) => slot.rows = rows.map(_ + step.value)
      case None =>
    }
  }

  def throughZip(slots: Seq[Slot], rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1) // want lazy-escape
    for ((slot, index) <- slots.zipWithIndex) slot.fill(rows.map(_ + index + step.value))
  }

  def throughGetter(rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1) // want lazy-escape
    val slot = Shelves.main.slot("a")
    slot.fill(rows.map(_ + step.value))
  }

  def throughLocalAlias(rows: RDD[Int]): Seq[Slot] = {
    val step = rows.context.broadcast(1) // want lazy-escape
    val slots = Seq(new Slot(rows), new Slot(rows))
    slots.head.fill(rows.map(_ + step.value))
    slots
  }

  def intoFreshObject(rows: RDD[Int]): Long = {
    val step = rows.context.broadcast(1) // want leak
    val slot = Shelves.fresh()
    slot.fill(rows.map(_ + step.value))
    slot.rows.count()
  }

  def intoCopyOfParameter(parts: Seq[RDD[Int]], rows: RDD[Int]): Long = {
    val step = rows.context.broadcast(1) // want leak
    val all = parts.toBuffer
    all += rows.map(_ + step.value)
    all.map(_.count()).sum
  }

  def intoMapOfBuffers(rows: RDD[Int]): Iterable[mutable.Buffer[RDD[Int]]] = {
    val step = rows.context.broadcast(1) // want lazy-escape
    val groups = Map("a" -> mutable.Buffer.empty[RDD[Int]])
    groups("a") += rows.map(_ + step.value)
    groups.values
  }

  def swapped(sc: SparkContext): Unit = Option(Shelves.latest.getAndSet(sc.broadcast(1))).foreach(_.destroy())

  def inLibraryObject(sc: SparkContext): Unit = Gauges.getInstance().addSource("limits", sc.broadcast(1))

  def chainedSetters(panel: Panel, rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1) // want lazy-escape
    panel.setTitle("rows").setRows(rows.map(_ + step.value))
  }

  def setterOnLocalObject(rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1) // want leak
    val panel = new Panel()
    panel.setRows(rows.map(_ + step.value))
    panel.draw()
  }

  def longCallIsNoSetter(panel: Panel, rows: RDD[Int]): Unit = {
    val step = rows.context.broadcast(1) // want leak
    panel.addUp(rows.map(_ + step.value), "x", "y", 2)
  }

  def thrown(sc: SparkContext, strict: Boolean): Unit = {
    val table = sc.broadcast(1)
    val problem = new Rejected(table)
    if (strict) throw problem
    table.destroy()
  }

  def copied(sc: SparkContext, plans: Seq[Plan]): Seq[Plan] = {
    val limits = sc.broadcast(1)
    plans.map(_.copy(limits = Some(limits)))
  }

  def readInTask(rows: RDD[Int]): Long = {
    val pattern = rows.context.broadcast("a+".r) // want leak
    Gauges.load(rows).map(line => pattern.value.findFirstMatchIn(line.text).map(_.start).getOrElse(line.start())).count()
  }
}
