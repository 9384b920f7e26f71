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
