package app

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

object Job {
  def bothMake(sc: SparkContext): Int = {
    val shared = Compat.share(sc) // want leak
    shared.value
  }

  def bothDestroy(sc: SparkContext): Int = {
    val shared = sc.broadcast(1)
    Compat.free(shared)
    shared.value // want use-after-destroy
  }

  def oneDestroys(sc: SparkContext): Int = {
    val shared = sc.broadcast(1)
    Compat.drop(shared)
    shared.value
  }

  def oneMakes(sc: SparkContext, known: Broadcast[Int]): Int = Compat.obtain(sc, known).value
}
