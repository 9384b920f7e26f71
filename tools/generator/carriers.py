"""The kinds of work that can carry a function that has yet to run."""

from enum import Flag, auto
from typing import NamedTuple


class Trait(Flag):
    NONE = 0
    SQL = auto()  # It needs a session, and is slow.
    ONCE = auto()  # It can be used only once.
    TYPED = auto()  # It compiles only where its type is expected.
    LINGERS = auto()  # The session or a thread keeps it, wherever the value goes.


class Carrier(NamedTuple):
    """In the texts, `#F` is the capturing function, `#X` its result for `x`, and `#W` the work."""

    name: str
    type: str
    build: str
    use: str
    """Runs the work, and gives a positive `Int`."""
    setup: str = ""
    members: str = ""
    traits: Trait = Trait.NONE


ROWS = "sc.parallelize(1 to 2, 1)"
PAIRS = "sc.parallelize(Seq(1 -> 1, 1 -> 2, 2 -> 3), 1)"
IDS = 'spark.range(1, 3, 1, 1).select(col("id").cast("int").as("id"))'
SUM = "#W.collect().sum"
SUM_VALUES = "#W.values.collect().sum"
SUM_ROWS = ".collect().map(_.getInt(0)).sum"
SESSION = "SparkSession.builder().getOrCreate()"
SALTED = """\
val salted = new Partitioner {
  def numPartitions: Int = 2
  def getPartition(key: Any): Int = { val x = key.hashCode; (#X) % 2 }
}"""
ORDER = "Ordering.by[Int, Int](#F)"
# Started work waits at a gate until it is used, so that its timing is the same in every run.
GATED = "(Promise[Int], Future[Int])"
OPEN = """\
def finish(started: (Promise[Int], Future[Int])): Int = {
  started._1.trySuccess(1)
  Await.result(started._2, 1.minute)
}"""
THREAD = """\
val gate, answer = Promise[Int]()
val thread = new Thread(() => answer.complete(Try { val x = Await.result(gate.future, 1.minute); #X }))
thread.setDaemon(true)
thread.start()"""

CARRIERS = [
    Carrier("RDD", "RDD[Int]", f"{ROWS}.map(#F)", SUM),
    Carrier("RDD, reduced", "RDD[Int]", f"{ROWS}.map(#F).filter(_ > 0)", "#W.reduce(_ + _)"),
    Carrier("RDD of a for", "RDD[Int]", f"(for (x <- {ROWS}) yield #X)", "#W.first()"),
    Carrier("filtered RDD", "RDD[Int]", f"{ROWS}.filter(x => #X > 0)", "#W.count().toInt"),
    Carrier("RDD by partitions", "RDD[Int]", f"{ROWS}.mapPartitions(rows => rows.map(#F))", SUM),
    Carrier("union", "RDD[Int]", f"{ROWS}.union({ROWS}.map(#F))", SUM),
    Carrier("cached RDD", "RDD[Int]", "rows", SUM, f"val rows = {ROWS}.map(#F).cache()\nrows.count()"),
    Carrier(
        "checkpointed RDD", "RDD[Int]", "rows", SUM, f"val rows = {ROWS}.map(#F)\nrows.localCheckpoint()\nrows.count()"
    ),
    Carrier("shuffled RDD", "RDD[(Int, Int)]", f"{PAIRS}.reduceByKey((x, y) => y + (#X))", SUM_VALUES),
    Carrier("partitioned RDD", "RDD[(Int, Int)]", f"{PAIRS}.partitionBy(salted)", SUM_VALUES, SALTED),
    Carrier(
        "an RDD's partitioner",
        "Partitioner",
        "rows.partitioner.get",
        "(#W.getPartition(1) + 1)",
        f"{SALTED}\nval rows = {PAIRS}.partitionBy(salted)\nrows.count()",
    ),
    Carrier("ordering", "Ordering[Int]", ORDER, "List(1, 2).max(#W)"),
    Carrier("sorted set", "SortedSet[Int]", f"SortedSet(1, 2)({ORDER})", "(#W + 3).size"),
    Carrier(
        "local iterator of an RDD", "Iterator[Int]", f"{ROWS}.map(#F).toLocalIterator", "#W.sum", traits=Trait.ONCE
    ),
    Carrier("task results", "Array[() => Int]", f"{ROWS}.map(x => () => #X).collect()", "#W.map(_.apply()).sum"),
    Carrier("first task result", "() => Int", f"{ROWS}.map(x => () => #X).first()", "#W.apply()"),
    Carrier(
        "reduced task results",
        "() => Int",
        f"{ROWS}.map(x => () => x).reduce((one, _) => () => {{ val x = one(); #X }})",
        "#W.apply()",
    ),
    Carrier(
        "results of runJob",
        "Array[() => Int]",
        f"sc.runJob({ROWS}, (rows: Iterator[Int]) => {{ val x = rows.next(); () => #X }})",
        "#W.map(_.apply()).sum",
    ),
    Carrier("iterator", "Iterator[Int]", "Iterator(1, 2).map(#F)", "#W.sum", traits=Trait.ONCE),
    Carrier("endless iterator", "Iterator[Int]", "Iterator.iterate(1)(#F)", "#W.take(3).sum", traits=Trait.ONCE),
    Carrier("view", "Iterable[Int]", "List(1, 2).view.map(#F)", "#W.sum"),
    Carrier("stream", "Seq[Int]", "Stream.range(1, 4).map(#F)", "#W.sum", traits=Trait.ONCE),
    Carrier(
        "stream as a Seq", "Seq[Int]", "seq.map(#F)", "#W.sum", "val seq: Seq[Int] = Stream(1, 2)", traits=Trait.ONCE
    ),
    Carrier("mapValues", "Iterable[(Int, Int)]", "Map(1 -> 1).mapValues(#F)", "#W.map(_._2).sum"),
    Carrier("default of a map", "Map[Int, Int]", "Map(1 -> 1).withDefault(#F)", "#W.apply(2)"),
    Carrier("withFilter", "Option[Int]#WithFilter", "Option(1).withFilter(x => #X > 0)", "#W.map(_ + 1).get"),
    Carrier("function", "Int => Int", "#F", "#W.apply(1)", traits=Trait.TYPED),
    Carrier("list of functions", "List[() => Int]", "List(1, 2).map(x => () => #X)", "#W.map(_.apply()).sum"),
    Carrier(
        "lazy member",
        "Deferred",
        "new Deferred(#F)",
        "#W.result",
        members="class Deferred(compute: Int => Int) { lazy val result: Int = compute(1) }",
        traits=Trait.ONCE,
    ),
    Carrier(
        "future",
        GATED,
        "(gate, gate.future.map(#F))",
        "finish(#W)",
        "val gate = Promise[Int]()",
        OPEN,
        Trait.ONCE | Trait.LINGERS,
    ),
    Carrier(
        "callback of a future",
        GATED,
        "(gate, answer.future)",
        "finish(#W)",
        "val gate, answer = Promise[Int]()\ngate.future.foreach(x => answer.complete(Try(#X)))",
        OPEN,
        Trait.ONCE | Trait.LINGERS,
    ),
    Carrier("thread", GATED, "(gate, answer.future)", "finish(#W)", THREAD, OPEN, Trait.ONCE | Trait.LINGERS),
    Carrier("Dataset", "Dataset[Int]", "Seq(1, 2).toDS().map(x => #X)", SUM, traits=Trait.SQL),
    Carrier(
        "DataFrame",
        "DataFrame",
        f'{IDS}.select(plusUdf(col("id")))',
        f"#W{SUM_ROWS}",
        "val plusUdf = udf((x: Int) => #X)",
        traits=Trait.SQL,
    ),
    Carrier(
        "checkpointed DataFrame",
        "DataFrame",
        'spark.range(1, 3, 1, 1).toDF().filter(isKnown(col("id"))).localCheckpoint()',
        f'#W.join({SESSION}.range(1, 4, 1, 1), "id").collect().length',
        "val isKnown = udf((id: Long) => { val x = id.toInt; #X > 0 })",
        traits=Trait.SQL,
    ),
    Carrier(
        "column",
        "Column",
        "udf((x: Int) => #X).apply(lit(1))",
        f"{SESSION}.range(1, 2, 1, 1).select(#W){SUM_ROWS}",
        traits=Trait.SQL,
    ),
    Carrier(
        "UDF",
        "UserDefinedFunction",
        "udf[Int, Int](#F)",
        f"{SESSION}.range(1, 2, 1, 1).select(#W.apply(lit(1))){SUM_ROWS}",
        traits=Trait.SQL,
    ),
    Carrier(
        "temporary view",
        "String",
        '"numbers"',
        f"{SESSION}.table(#W){SUM_ROWS}",
        f'{IDS}.select(udf((x: Int) => #X).apply(col("id")).as("sum")).createOrReplaceTempView("numbers")',
        traits=Trait.SQL | Trait.LINGERS,
    ),
    Carrier(
        "registered UDF",
        "String",
        '"SELECT shifted(1)"',
        f"{SESSION}.sql(#W){SUM_ROWS}",
        'spark.udf.register("shifted", (x: Int) => #X)',
        traits=Trait.SQL | Trait.LINGERS,
    ),
]
