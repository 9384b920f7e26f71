// no fix
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

// No job has used the broadcast when `run` ends, so a release there frees nothing.
object SecondEarlyUnpersist {
  private def label(ids: RDD[Int], names: Broadcast[Map[Int, String]]): RDD[String] = {
    val labelled = ids.map(names.value)
    val upper = labelled.map(text => text + names.value.size)
    names.unpersist()
    upper
  }

  def run(ids: RDD[Int], people: RDD[(Int, String)]): RDD[String] = {
    val names = ids.context.broadcast(people.collect().toMap) // want leak-on-exception|lazy-escape
    println(ids.count())
    val labelled = label(ids, names)
    labelled
  }
}
