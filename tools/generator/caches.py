"""Programs that cross a way to cache, a way to descend from the cache, a place to put that work and a shape of flow.

Each returns its result, the number of source rows that were computed, and the number of caches that it left.
"""

import random
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

# The type of the work, how it is made from the RDD `numbers`, and the statements that make `source` of `input`.
# Only the last kind can get a safe fix, since a closure over a new broadcast makes its plan unlike any other.
KINDS = {
    "rdd": ("RDD[Int]", "numbers", ["val source = input"]),
    "dataset": ("Dataset[Int]", "numbers.toDS()", ["val source = input"]),
    "dataset over a broadcast": (
        "Dataset[Int]",
        "numbers.toDS()",
        ["val floor = spark.sparkContext.broadcast(0)", "val source = input.filter(_ > floor.value)"],
    ),
}

# Statements that leave a cached `rows`. The caller has cached `shared`, and has not cached `source`.
ACQUIRES = {
    "chain": ["val rows = source.map(_ + 1).cache()"],
    "statement": ["val rows = source.filter(_ > 0)", "rows.persist(StorageLevel.MEMORY_ONLY)"],
    "second name": ["val plan = source.map(_ * 2)", "val rows = plan.cache()"],
    "guarded": ["val rows = source.map(_ + 2)", "if (n < 3) rows.cache()"],
    "factory": ["val rows = load(source)"],
    "alias": ["val plan = source.map(_ + 3)", "val rows = plan", "rows.cache()"],
    "parameter": ["val rows = shared.cache()"],
    "either": ["val rows = (if (n > 2) source.map(_ + 4) else shared).cache()"],
    "getter": ["val rows = same(shared).cache()"],
}

DESCENTS = {
    "itself": "rows",
    "map": "rows.map(_ + 1)",
    "union": "source.filter(_ < 0).union(rows)",
    "helper": "shift(rows)",
    "collection": "Seq(rows, rows).map(_.filter(_ > 1)).head",
    "option": "Option(rows).map(_.filter(_ > 1)).get",
    "branch": "(if (n == 0) rows.filter(_ > 2) else rows)",
    "unfilled child": "rows.filter(_ > 3).cache()",
}

# Statements that end the function with a `() => Long`, which the caller calls. WORK stands for the descent.
PLACES = {
    "counted": ["val later = WORK.count()", "() => total + later"],
    "collected": ["val later = WORK.collect()", "() => total + later.sum"],
    "counted by a helper": ["val later = size(WORK)", "() => total + later"],
    "counted in a loop": ["var later = 0L", "for (_ <- 1 to 2) later += WORK.count()", "() => total + later"],
    "closure": ["() => total + WORK.count()"],
    "val in a closure": ["val later = WORK", "() => total + later.count()"],
    "field": ["kept = WORK", "() => total + kept.count()"],
    "buffer": ["pending += WORK", "() => total + pending.last.count()"],
    "object": ["val box = new Box(WORK)", "() => total + box.size"],
    "lazy val": ["lazy val later = WORK.count()", "() => total + later"],
    "by name": ["defer(total + WORK.count())"],
    "iterator": ["val sizes = Iterator(1).map(_ => WORK.count())", "() => total + sizes.next()"],
    "method value": ["val later = WORK", "later.count _"],
}

SHAPES = {
    "straight": ["val total = rows.count()"],
    "early return": ["val total = rows.count()", "if (n == 1) return () => total"],
    "throw": ["val total = rows.count()", 'if (n == 2) throw new IllegalStateException("too few")'],
    "release on one path": ["val total = rows.count()", "if (n == 1) { rows.unpersist(); return () => total }"],
}

TEMPLATE = """\
import scala.collection.mutable.ArrayBuffer

import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{Dataset, SparkSession}
import org.apache.spark.storage.StorageLevel

object NAME {
  private val spark = SparkSession.builder().getOrCreate()
  import spark.implicits._
  private var kept: TYPE = null
  private val pending = ArrayBuffer.empty[TYPE]

  final class Box(work: TYPE) { def size: Long = work.count() }
  private def load(from: TYPE): TYPE = from.map(_ + 5).cache()
  private def same(work: TYPE): TYPE = work
  private def shift(work: TYPE): TYPE = work.map(_ + 10)
  private def size(work: TYPE): Long = work.count()
  private def defer(value: => Long): () => Long = () => value

  def work(input: TYPE, shared: TYPE, n: Int): () => Long = {
BODY
  }

  def run(sc: SparkContext, n: Int): Any = {
    spark.catalog.clearCache()
    sc.getPersistentRDDs.values.foreach(_.unpersist(true))
    val computed = sc.longAccumulator
    def fresh(): TYPE = {
      val numbers = sc.parallelize(1 to 6, 2).map { number => computed.add(1); number }
      SOURCE
    }
    val shared = fresh().cache()
    val result = scala.util.Try(shared.count() + work(fresh(), shared, n)() + shared.count()).getOrElse(-1L)
    s"$result ${computed.value} ${sc.getPersistentRDDs.size}"
  }
}
"""


class CacheProgram(NamedTuple):
    name: str
    recipe: str
    text: str


def cache_programs(seed: int) -> Iterator[CacheProgram]:
    dice = random.Random(seed)
    for number in count():
        kind, acquire, shape, descent = (dice.choice(list(table)) for table in (KINDS, ACQUIRES, SHAPES, DESCENTS))
        # The places that finish their work are the ones that get a fix, so half of the programs have one.
        place = dice.choice(list(PLACES)[: 4 if number % 2 else None])
        name, (work, source, opening) = f"Cache{number}", KINDS[kind]
        body = "\n".join(f"    {line}" for line in [*opening, *ACQUIRES[acquire], *SHAPES[shape], *PLACES[place]])
        text = TEMPLATE.replace("BODY", body.replace("WORK", DESCENTS[descent]))
        text = text.replace("NAME", name).replace("TYPE", work).replace("SOURCE", source)
        yield CacheProgram(name, ", ".join([kind, acquire, shape, descent, place]), text)
