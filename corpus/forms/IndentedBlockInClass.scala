// An indented block of Scala 3 stays a block, in a class with braces.
import org.apache.spark.SparkContext

class IndentedBlockInClass(sc: SparkContext) {
  def report(): Unit =
    println("start")
    val floor = sc.broadcast(1) // want leak
    println(sc.parallelize(1 to 8).filter(_ > floor.value).count())
}
