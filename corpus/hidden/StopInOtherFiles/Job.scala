package app

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

object Job {
  def run(rows: RDD[Int], cluster: Cluster): Int = {
    val shared = rows.sparkContext.broadcast(1)
    println(rows.filter(_ > shared.value).count())
    Steps.finish(cluster, 3)
  }

  def late(rows: RDD[Int], cluster: Cluster): Unit = {
    val shared = rows.sparkContext.broadcast(1)
    println(shared.value)
    Steps.finish(cluster, 3)
    shared.destroy() // want release-after-stop
  }

  def checked(rows: RDD[Int], cluster: Cluster): Unit = {
    val shared = rows.sparkContext.broadcast(1) // want leak
    println(shared.value)
    Steps.check(cluster, rows.isEmpty())
  }
}
