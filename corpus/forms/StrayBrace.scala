// A brace too many does not turn the rest of a method into fields.
import org.apache.spark.SparkContext

object StrayBrace {
  def matches(sc: SparkContext): Long = {
    if (sc.isLocal) println("local") }
    val wanted = sc.broadcast(Set(1)) // want not-analysed
    sc.parallelize(1 to 8).filter(id => wanted.value(id)).count()
  }
}
