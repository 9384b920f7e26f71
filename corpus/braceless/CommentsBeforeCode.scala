import org.apache.spark.rdd.RDD

// `kept` is an RDD that is stored. A comment before the code of a line is no part of its indentation.
object CommentsBeforeCode {
  /* a */ val floor = 1
  /* bcd */ val step = 2

  def run(rows: RDD[Int]): Long = {
    val shift = rows.sparkContext.broadcast(step) // want lazy-escape
    val kept =
      /* first */ rows.map(_ + shift.value).count()
      rows.map(_ + shift.value)
    /* stored */ later = kept
    0L
  }

  var later: Any = null
}
