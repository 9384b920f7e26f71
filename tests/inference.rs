//! What the types of a function's body decide: which fixes are proved, and which callers are found.

use crate::common::{CONFIG, Scratch, items, text};

const IMPORTS: &str = "import org.apache.spark.SparkContext\nimport org.apache.spark.rdd.{RDD, UnionRDD}\n";

/// The rule of the one finding in `scratch`, and the safety of its fix.
#[track_caller]
fn verdict(scratch: &Scratch) -> String {
    let report = scratch.run(&["--format", "json", "--fail-on", "never"]).exits(0).json();
    let [found] = items(&report["diagnostics"]) else { panic!("{report}") };
    format!("{} {}", text(&found["rule"]), found["fix"]["safety"].as_str().unwrap_or("none"))
}

/// A function that broadcasts `table` and then does `work`.
fn job(work: &str) -> Scratch {
    let source = format!(
        "{IMPORTS}object Job {{
  def total(sizes: TraversableOnce[Int]): Int = {{ var sum = 0; sizes.foreach(sum += _); sum }}
  def run(sc: SparkContext, rows: RDD[Int]): Long = {{
    val table = sc.broadcast(List(1, 2))
{work}
  }}
}}
"
    );
    Scratch::with(&[("Job.scala", &source)])
}

#[test]
fn ordinary_work_that_has_finished_gets_a_safe_fix() {
    for work in [
        "val moved = rows.map(_ + table.value.size)\nmoved.count() / moved.partitions.length",
        "new UnionRDD(sc, Seq(rows, rows.map(_ + table.value.size))).count()",
        "rows.map(_ + total(table.value)).count()",
        "rows.mapPartitionsWithIndex { case (_, all) => Iterator(all.foldLeft(0)(_ + _ + table.value.size)) }.count()",
    ] {
        assert_eq!(verdict(&job(work)), "leak safe", "{work}");
    }
}

/// Helpers through which work may outlive its function, or the context may be stopped.
const HAZARDS: &str = "trait Step { def done(): Unit }
class Env(sc: SparkContext) extends AutoCloseable { def close(): Unit = sc.stop(); def shutDown: Unit = close() }
case class Box[T](content: T)
class Stopping { SparkContext.getOrCreate().stop() }
object Last extends Stopping { def touch(): Unit = () }
object Help {
  val kept = new Array[RDD[Int]](1)
  def using[R <: AutoCloseable, T](resource: R)(work: R => T): T = try work(resource) finally resource.close()
  def logError(sc: SparkContext): Unit = sc.stop()
  def finish(sc: SparkContext)(last: Unit = sc.stop()): Unit = ()
  def step(sc: SparkContext): Step = new Step { def done(): Unit = sc.stop() }
  def pick[T](first: T, others: T*): T = others.last
  def find[T](all: Map[Int, T], default: T): T = all.getOrElse(1, default)
}";

/// Whether `--fix` changes a function that does `first`, builds `work` over a broadcast, runs it, and then does `last`.
fn is_fixed(first: &str, last: &str) -> bool {
    let source = format!(
        "{IMPORTS}{HAZARDS}
object Job {{
  def run(sc: SparkContext, rows: RDD[Int], sizes: Seq[Int], javas: java.util.ArrayList[RDD[Int]]): Any = {{
    {first}
    val shared = sc.broadcast(3)
    val work = rows.map(_ + shared.value)
    work.count()
    {last}
  }}
}}
"
    );
    let scratch = Scratch::with(&[("Job.scala", &source)]);
    let run = scratch.run(&["--fix", "--fail-on", "never"]).exits(0);
    assert!(!run.out.contains("not-analysed"), "{}", run.out);
    scratch.text("Job.scala") != source
}

#[test]
fn work_that_may_run_later_gets_no_safe_fix() {
    assert!(is_fixed("", "Seq(work, rows).map(_.count())"));
    for last in [
        "Seq(work, rows).iterator.map(_.count())",
        "Map(1 -> work).get(1).getOrElse(rows)",
        "var last = rows; Map(1 -> work).mapValues { it => last = it; 1 }.toList; last",
        "javas.get(0).filter(_ < shared.value)",
        "List(1).foldLeft[Seq[Int]](Nil)((_, _) => sizes).map(_ + shared.value)",
        "List(1, 2).reduceLeft[Any]((_, _) => work)",
        "Help.pick(0, work)",
        "Help.find(Map(1 -> sizes), Nil).map(_ + shared.value)",
        "val wrapped = scala.collection.mutable.ArraySeq.make(Help.kept); wrapped(0) = work; 1",
    ] {
        assert!(!is_fixed("", last), "{last}");
    }
}

#[test]
fn code_that_may_stop_the_context_gets_no_safe_fix() {
    let around = |call| format!("try work.count() catch {{ case _: Exception => {call}; 0L }}");
    assert!(is_fixed("", &around("println(1)")));
    for (first, call) in [
        ("", "Help.using(new Env(sc))(_ => ())"),
        ("", "Help.logError(sc)"),
        ("", "Help.finish(sc)()"),
        ("", "Last.touch()"),
        ("val step = Help.step(sc)", "step.done()"),
        ("val box = Box(new Env(sc))", "box.content.shutDown"),
        ("val resource: AutoCloseable = library.Sessions.current()", "resource.close()"),
        ("class Closer { def done(): Unit = sc.stop() }; val closer = new Closer", "closer.done()"),
        ("var hook = () => (); hook = () => sc.stop()", "hook()"),
    ] {
        assert!(!is_fixed(first, &around(call)), "{call}");
    }
}

#[test]
fn the_lazy_tail_of_a_pattern_is_no_leak() {
    let source = "object Job { def run(sc: org.apache.spark.SparkContext) = {
  val shared = sc.broadcast(3)
  LazyList(1, 2).map(_ * shared.value) match { case _ +: rest => rest; case _ => Nil }
} }";
    assert_eq!(verdict(&Scratch::with(&[("Job.scala", source)])), "lazy-escape none");
}

#[test]
fn scala_2_settles_a_line_that_starts_with_a_bracket_but_not_with_an_operator() {
    let scratch = job(
        "    rows.map { row =>\n      val sum = row + table.value.size\n        (row, sum)\n    }.count()",
    );
    assert_eq!(verdict(&scratch), "leak none");
    scratch.write(CONFIG, "scala = 2\n");
    assert_eq!(verdict(&scratch), "leak safe");

    let scratch = job("    val count = rows.map(_ + table.value.size).count()\n      - 1\n    count");
    scratch.write(CONFIG, "scala = 2\n");
    assert_eq!(verdict(&scratch), "leak none");
}

#[test]
fn the_scala_setting_settles_a_layout_that_the_dialects_read_differently() {
    let scratch = job(
        "    if (rows.isEmpty())\n      println(1)\n      println(2)\n    rows.map(_ + table.value.size).count()",
    );
    assert_eq!(verdict(&scratch), "leak none");
    for version in ["2", "3", "2.13", "\"2.12.18\"", "'3'"] {
        scratch.write(CONFIG, format!("scala = {version}\n"));
        assert_eq!(verdict(&scratch), "leak safe", "{version}");
    }
    for wrong in ["4", "true", "\"two\"", "213"] {
        scratch.write(CONFIG, format!("scala = {wrong}\n"));
        scratch.run(&[]).exits(2).says("`scala` must be 2 or 3");
    }
}

#[test]
fn a_tasks_data_from_an_object_that_has_the_handle_does_not_hand_it_on() {
    let source = format!(
        "{IMPORTS}class Sums(shared: org.apache.spark.broadcast.Broadcast[Int]) {{
  private lazy val all = Array.fill(shared.value)(new java.util.Random)
  def parts: Array[java.util.Random] = all
}}
object Job {{
  def run(sc: SparkContext, rows: RDD[Int], into: Array[AnyRef]): Unit = {{
    val size = sc.broadcast(2)
    rows.map(_ => new Sums(size).parts).collect().foreach(part => into(0) = part)
    size.destroy()
  }}
}}
"
    );
    assert!(verdict(&Scratch::with(&[("Job.scala", &source)])).starts_with("leak-on-exception"));
}

/// How often the one broadcast of `source`, at `path`, is made.
#[track_caller]
fn runs(path: &str, source: &str) -> String {
    let list = Scratch::with(&[(path, source)]).run(&["list", "--format", "json"]).exits(0).json();
    text(&list["broadcasts"][0]["runs"]).to_owned()
}

#[test]
fn the_block_of_a_test_runs_once() {
    let suite = |code| format!("class JobSuite extends AnyFunSuite {{ test(\"sums\") {{\n{code}\n}} }}");
    let made = "val one = sc.broadcast(1); println(one.value)";
    let path = "src/test/scala/JobSuite.scala";
    assert_eq!(runs(path, &suite(made.to_owned())), "once");
    assert_eq!(runs(path, &suite(format!("for (_ <- 1 to 3) {{ {made} }}"))), "repeatedly");
    assert_eq!(runs("src/main/scala/JobSuite.scala", &suite(made.to_owned())), "unknown");
}

#[test]
fn the_projects_classes_tell_overloads_apart() {
    let source = format!(
        "{IMPORTS}class Settings
object Job {{
  def split(sc: SparkContext, settings: Settings): Unit = {{ val one = sc.broadcast(1); println(one.value) }}
  def split(sc: SparkContext, sizes: Seq[Int]): Unit = ()
  def main(args: Array[String]): Unit = {{
    val sc = new SparkContext()
    split(sc, new Settings)
    for (size <- 1 to 3) split(sc, Seq(size))
  }}
}}
"
    );
    assert_eq!(runs("Job.scala", &source), "once");
}
