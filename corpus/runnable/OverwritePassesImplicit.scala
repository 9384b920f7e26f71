import org.apache.spark.SparkContext

// An earlier statement uses an implicit that is defined after the assignment.
object OverwritePassesImplicit {
  case class Label(text: String)
  def describe(implicit label: Label): String = label.text

  def run(sc: SparkContext, n: Int): Any = {
    var offset = sc.broadcast(1)
    try {
      println(describe)
      offset = sc.broadcast(2) // want leak-on-overwrite
      implicit def label: Label = Label("late")
      offset.value
    } finally offset.destroy()
  }
}
