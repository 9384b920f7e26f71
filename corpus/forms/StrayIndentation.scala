// In Scala 2, members that are indented too far stay members.
import org.apache.spark.SparkContext

class StrayIndentation(sc: SparkContext) {
  def limit: Int =
    math.max(1, 2)
    private val banned = sc.broadcast(Set(3))
    def flagged(): Long = {
      val ids = banned
      sc.parallelize(1 to 8).filter(id => ids.value(id)).count()
    }
}
