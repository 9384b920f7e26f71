package library

import org.apache.spark.broadcast.Broadcast

/** Code that generated programs call, and that the linter is never shown. */
object Library {
  private var all = List.empty[Any]

  def adder(handle: Broadcast[Int]): Int => Int = _ + handle.value
  def checked[A](value: A): A = value
  def track(value: Any): Unit = all ::= value
  def tracked[A]: List[A] = all.asInstanceOf[List[A]]
  def forget(): Unit = all = Nil
}
