// A factory or loan helper is found however its name and its types are written.
package orders

import floors.{Ceilings, Floors}
import floors.Floors.{renamed => load}
import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD

class Orders(ceilings: Ceilings) {
  def backquoted(sc: SparkContext): Unit = {
    val floor = Floors.`the floor`(sc) // want leak
    println(floor.value)
  }

  def operator(sc: SparkContext): Unit = {
    val floor = Floors <+> sc // want leak
    println(floor.value)
  }

  def imported(sc: SparkContext): Unit = {
    val floor = load(sc) // want leak
    println(floor.value)
  }

  def aliasOfAlias(sc: SparkContext): Unit = {
    val floor = Floors.perhaps(sc) // want leak
    println(floor.get.value)
  }

  def applied(sc: SparkContext): Unit = {
    val ceiling = ceilings(sc) // want leak
    println(ceiling.value)
  }

  def lent(sc: SparkContext): Long = {
    var rows: RDD[Int] = null
    Floors.lend(sc) { floor => rows = sc.parallelize(1 to 8).filter(_ > floor.value) }
    rows.count() // want use-after-destroy
  }
}
