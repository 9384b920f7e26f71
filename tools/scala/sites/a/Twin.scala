package a

object Twin {
  def make(sc: org.apache.spark.SparkContext) = sc.broadcast(1)
}
