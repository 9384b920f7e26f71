import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD

import org.example.Settings

object OtherSpellings {
  def method(sc: SparkContext, floors: Seq[Int]): Unit = {
    val shared = floors.map(sc.broadcast[Int] _) // want leak
    println(shared.map(_.value))
  }

  def released(sc: SparkContext, floors: Seq[Int]): Unit = {
    val shared = floors map sc.broadcast
    try println(shared.map(_.value)) finally shared.foreach(_.destroy())
  }

  def summoned(floor: Int)(implicit context: SparkContext): Unit = {
    val found = implicitly[SparkContext]
    val shared = found.broadcast(floor) // want leak
    println(shared.value)
  }

  def symbols(sc: SparkContext, sign: Symbol): Unit = {
    val all = '*
    val shared = sc.broadcast(Seq('+, '<=, all, '-', '\'')) // want leak
    sign match {
      case '/ => println(shared.value)
      case _ => ()
    }
  }
}
