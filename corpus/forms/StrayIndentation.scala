// Members that are indented too far stay members, and an indented block of Scala 3 stays a block.
import org.apache.spark.SparkContext

class StrayIndentation(sc: SparkContext) {
  def limit: Int =
    math.max(1, 2)
    private val banned = sc.broadcast(Set(3))
    def flagged(): Long = {
      val ids = banned
      sc.parallelize(1 to 8).filter(id => ids.value(id)).count()
    }

  def report(): Unit =
    println("start")
    val floor = sc.broadcast(1) // want leak
    println(sc.parallelize(1 to 8).filter(_ > floor.value).count())
}
