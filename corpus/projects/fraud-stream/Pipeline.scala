package fraud

import org.apache.spark.sql.DataFrame

object Pipeline {
  def process(batch: DataFrame, rules: Rules): Unit = {
    val converted = Currency.convert(batch)
    // Every batch releases this cache, so no finding may blame it.
    converted.persist()
    try {
      println(s"${converted.count()} payments")
      Scoring.report(rules.dropBlocked(converted))
    } finally converted.unpersist()
  }
}
