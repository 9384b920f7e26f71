// no fix: the constructor registers the RDD, which is used after a failure.
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import scala.util.Try

object MoveCtorRegisters {
  var stages = List[Stage]()
  class Stage(val r: RDD[Int]) { stages ::= this; override def toString = "stage" }
  def work(sc: SparkContext, n: Int) = {
    val b = sc.broadcast(3) // want leak-on-exception
    new Stage(sc.parallelize(1 to 4, 2).map(_ + b.value))
    require(n != 2, "bad input")
    val k = sc.parallelize(1 to 4, 2).map(_ + b.value).sum().toInt
    b.destroy()
    k
  }
  def run(sc: SparkContext, n: Int): Any = Try(work(sc, n)).getOrElse(stages.head.r.count())
}
