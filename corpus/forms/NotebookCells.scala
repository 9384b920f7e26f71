// Databricks notebook source
// MAGIC %md
// MAGIC Don't call sc.broadcast(x) in a loop.

// COMMAND ----------

// DBTITLE 1,Gates
// MAGIC %scala
// MAGIC for (day <- 1 to 30) {
// MAGIC   // broadcast-lint: ignore[leak] it is one number
// MAGIC   val floor =
// MAGIC     sc.broadcast(day)
// MAGIC
// MAGIC   val closed = sc.broadcast(Set(day)) // want leak
// MAGIC   println(sc.parallelize(1 to 8).filter(gate => gate > floor.value && closed.value(gate)).count())
// MAGIC }
