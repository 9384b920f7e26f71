import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

// The likely name is that of an inherited implicit, which a local would hide.
object NameOfInheritedImplicit {
  def total(sc: SparkContext, offset: Broadcast[Int]): Double = sc.parallelize(1 to 4).map(_ + offset.value).sum()
  trait Defaults { implicit val offsetBroadcast: String = "kept" }
  class Report(sc: SparkContext) extends Defaults {
    def result: String = {
      val sum = total(sc, sc.broadcast(1)) // want leak
      implicitly[String] + sum
    }
  }

  def run(sc: SparkContext, n: Int): Any = {
    new Report(sc).result
  }
}
