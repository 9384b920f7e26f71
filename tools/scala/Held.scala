package org.apache.spark

import org.apache.spark.storage.BroadcastBlockId

/** Runs a main class, collects garbage, and prints how many broadcasts of a mebibyte or more the driver still holds. */
object Held {
  private def count(): Int = {
    val blocks = SparkEnv.get.blockManager
    val values = blocks.getMatchingBlockIds {
      case BroadcastBlockId(_, "") => true
      case _ => false
    }
    values.flatMap(blocks.getStatus).count(status => status.memSize + status.diskSize >= (1 << 20))
  }

  def main(args: Array[String]): Unit = {
    Class.forName(args.head).getMethod("main", classOf[Array[String]]).invoke(null, args.tail)
    // Spark's cleaner works in a thread of its own, and what it frees may let go of more.
    for (_ <- 1 to 6) {
      System.gc()
      Thread.sleep(500)
    }
    println(s"HELD ${count()}")
    SparkContext.getOrCreate().stop()
  }
}
