import org.apache.spark.rdd.RDD

// A new `val` may not stand between a local `def` and an earlier call of it.
object IndentedForwardReference:
  def run(rows: RDD[Int], n: Int): Any =
    var offset = rows.context.broadcast(1)
    try
      measure()
      offset = rows.context.broadcast(2) // want leak-on-overwrite
      def measure(): Unit = println(offset.value)
    finally offset.destroy()
