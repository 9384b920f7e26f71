// no fix: `count` with a label is the wrapper's, which keeps the Dataset.
package audit

import org.apache.spark.sql.DataFrame

class Audited(rows: DataFrame) {
  def count(label: String): Long = { last = rows; rows.count() }
}

object Job {
  def above(prices: DataFrame, floor: Int): Unit = {
    val shared = prices.sparkSession.sparkContext.broadcast(floor) // want leak
    println(prices.filter(row => row.getInt(0) > shared.value).count("above"))
  }
}
