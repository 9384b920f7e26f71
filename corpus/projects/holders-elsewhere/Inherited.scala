// Nothing in this file says that its field is a broadcast, or that the helper destroys it.
import org.apache.spark.SparkContext

class Inherited(sc: SparkContext) extends Middle(sc) {
  def read(): Int = {
    Cleanup.finish(rates)
    rates.value // want use-after-destroy
  }
}
