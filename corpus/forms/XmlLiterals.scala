// Quotes, brackets and slashes in the text of XML mean nothing, and code in its braces is code.
import org.apache.spark.SparkContext

object XmlLiterals {
  def page(sc: SparkContext): scala.xml.Elem = {
    val wanted = sc.broadcast(Set(1)) // want leak
    val count = sc.parallelize(1 to 8).filter(id => wanted.value(id)).count()
    <p class="a//b">It's 5" long :) see http://example.org/*.html {count}</p>
  }

  def embedded(sc: SparkContext): scala.xml.Elem =
    <ul>
      {
        val floor = sc.broadcast(1) // want leak
        sc.parallelize(1 to 8).filter(_ > floor.value).count()
      }
    </ul>

  def smaller(a: Int, b: Int): Boolean = a <b
}
