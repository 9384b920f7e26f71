import org.apache.spark.sql.DataFrame

package object audit {
  var last: DataFrame = null

  implicit def audited(rows: DataFrame): Audited = new Audited(rows)
}
