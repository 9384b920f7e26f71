// no fix: the symbol becomes a column, which holds the UDF.
import org.apache.spark.SparkContext
import org.apache.spark.sql.{Column, SparkSession}
import org.apache.spark.sql.functions.{col, lit, udf}

object SymContains {
  def work(sc: SparkContext, n: Int) = {
    val spark = SparkSession.builder().getOrCreate()
    import spark.implicits._
    val b = sc.broadcast(3) // want leak
    val f = udf((x: Long) => "" + b.value)
    val c = 'id.contains(f('id))
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    print("")
    spark.range(5).filter(c).collect().toList
  }
  def run(sc: SparkContext, n: Int): Any = if (n == 1) work(sc, n) else 0
}
