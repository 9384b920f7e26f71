// no fix: the release is all that its branch does.
import org.apache.spark.rdd.RDD

object ReleaseIsTheWholeThen:
    def total(rows: RDD[Int], factor: Int, last: Boolean): Double =
        val shared = rows.context.broadcast(factor) // want leak-on-path
        val result = rows.map(_ * shared.value).sum()
        if last then
            shared.destroy()
        end if
        result
