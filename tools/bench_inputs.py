"""Generates Scala projects that grow along one axis each. Every one has findings, so reporting is timed too."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

Files = dict[str, str]
HEADER = "import org.apache.spark.SparkContext\nimport org.apache.spark.rdd.RDD\n"


class Series(NamedTuple):
    name: str
    size: int
    generate: Callable[[int], Files]


def job(name: str, members: list[str]) -> Files:
    return {f"{name}.scala": f"{HEADER}\nobject {name} {{\n{''.join(members)}}}\n"}


def function(name: str, statements: list[str]) -> str:
    body = "".join(f"    {statement}\n" for statement in ["var total = 0L", *statements, "total"])
    return f"  def {name}(sc: SparkContext, rows: RDD[Int]): Long = {{\n{body}  }}\n"


def create(i: int) -> str:
    return f"val shared{i} = sc.broadcast({i})"


def use(i: int) -> str:
    return f"total += rows.filter(_ > shared{i}.value).count()"


def release(i: int) -> str:
    return f"shared{i}.destroy()"


def one_life(i: int) -> list[str]:
    return [create(i), use(i), release(i)]


def files(count: int) -> Files:
    return merged(job(f"Job{i}", [function("run", one_life(i))]) for i in range(count))


def functions(count: int) -> Files:
    return job("Job", [function(f"run{i}", one_life(i)) for i in range(count)])


def statements(count: int) -> Files:
    shapes = ["val rows{i} = rows.map(_ + shared0.value + {i})", "if (total > {i}) total -= 1", use(0)]
    middle = [shapes[i % len(shapes)].format(i=i) for i in range(count)]
    return job("Job", [function("run", [create(0), *middle, release(0)])])


def broadcasts_in_turn(count: int) -> Files:
    return job("Job", [function("run", [line for i in range(count) for line in one_life(i)])])


def broadcasts_at_once(count: int) -> Files:
    return job("Job", [function("run", [step(i) for step in (create, use, release) for i in range(count)])])


def merged(parts: Iterable[Files]) -> Files:
    return {path: text for part in parts for path, text in part.items()}


def factory(name: str, value: str) -> str:
    return f"  def {name}(sc: SparkContext): org.apache.spark.broadcast.Broadcast[Int] = {value}\n"


def caller(name: str, call: str) -> Files:
    return job(name, [function("run", [f"val shared0 = {call}", use(0), release(0)])])


def factories(count: int) -> Files:
    makers = (job(f"Table{i}", [factory(f"make{i}", f"sc.broadcast({i})")]) for i in range(count))
    return merged([*makers, *(caller(f"Job{i}", f"Table{i}.make{i}(sc)") for i in range(count))])


def chain(count: int) -> Files:
    """Every link has the same name, so the name does not tell which one a call means."""
    values = ["sc.broadcast(0)", *(f"Link{i}.get(sc)" for i in range(count - 1))]
    links = (job(f"Link{i}", [factory("get", value)]) for i, value in enumerate(values))
    return merged([*links, caller("Job", f"Link{count - 1}.get(sc)")])


def chain_in_a_file(count: int) -> Files:
    return {"Job.scala": HEADER + "".join(text.removeprefix(HEADER) for text in chain(count).values())}


def callers(count: int) -> Files:
    table = job("Table", [factory("make", "sc.broadcast(0)")])
    return merged([table, *(caller(f"Job{i}", "Table.make(sc)") for i in range(count))])


def repository(count: int) -> Files:
    """One file in a hundred has a broadcast, and each folder has a hundred files."""

    def file(i: int) -> Files:
        plain = [function(f"step{i}x{n}", [f"total += rows.filter(_ > {n}).count()"]) for n in range(10)]
        return job(f"Job{i}", plain if i % 100 else [function("run", one_life(i))])

    return {f"part{i // 100}/{path}": text for i in range(count) for path, text in file(i).items()}


def write(project: Files, folder: Path) -> None:
    for name, text in project.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


SERIES = [
    Series("files", 400, files),
    Series("files, few with a broadcast", 5000, repository),
    Series("factories, each with a caller", 200, factories),
    Series("callers of one factory", 200, callers),
    Series("links of a chain of `get`", 500, chain),
    Series("the same, in one file", 500, chain_in_a_file),
    Series("functions in a file", 400, functions),
    Series("statements in a function", 1000, statements),
    Series("broadcasts, one after another", 100, broadcasts_in_turn),
    Series("broadcasts, all alive at once", 100, broadcasts_at_once),
]
