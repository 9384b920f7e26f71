// no fix: the rest of a lazy sequence is still to be computed.
import org.apache.spark.SparkContext

object RestReturn {
  def go(sc: SparkContext, lines: Seq[Int]): Seq[Int] = {
    val b = sc.broadcast(3) // want leak
    val Seq(header, rows @ _*) = lines.map(_ + b.value)
    rows
  }
  def run(sc: SparkContext, n: Int): Any = go(sc, Iterator(1, 2, 3, 4).toStream).toList
}
