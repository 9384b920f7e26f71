// no fix
import org.apache.spark.SparkContext
import org.apache.spark.ml.classification.{LogisticRegression, LogisticRegressionModel}
import org.apache.spark.ml.linalg.Vectors
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.functions.{col, udf}

object FitKeepsItsInput {
  def train(sc: SparkContext, customers: DataFrame): LogisticRegressionModel = {
    val weights = sc.broadcast(Array(0.5, 2.0)) // want lazy-escape
    val featuresOf = udf((id: Long) => Vectors.dense(id * weights.value(0), id % 3 * weights.value(1)))
    val training = customers.select(featuresOf(col("id")).as("features"), (col("id") % 2).as("label"))
    new LogisticRegression().setMaxIter(2).fit(training)
  }

  def run(sc: SparkContext, n: Int): Any = {
    val customers = SparkSession.builder().getOrCreate().range(0, 20, 1, 2).toDF()
    train(sc, customers).summary.accuracy
  }
}
