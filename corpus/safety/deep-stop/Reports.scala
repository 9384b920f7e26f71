import org.apache.spark.sql.SparkSession

class Report { def finish(rows: Long): Long = rows }

class LastReport extends Report { override def finish(rows: Long): Long = Exit.first(rows) }

class Farewell(rows: Long) {
  if (rows == 0) SparkSession.active.stop()
}

object Exit {
  def first(rows: Long): Long = second(rows)
  private def second(rows: Long): Long = { new Farewell(rows); rows }
}
