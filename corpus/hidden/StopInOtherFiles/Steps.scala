package app

import org.apache.spark.SparkContext

class Cluster(context: SparkContext) {
  def leave(): Boolean = { context.stop(); true }
}

object Steps {
  def finish(cluster: Cluster, tries: Int): Int = if (tries > 0) retry(cluster, tries) else 0
  def retry(cluster: Cluster, tries: Int): Int = if (cluster.leave()) 1 else finish(cluster, tries - 1)
  def check(cluster: Cluster, bad: Boolean): Unit = if (bad) { cluster.leave(); throw new IllegalStateException }
}
