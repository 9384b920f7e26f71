//! The survey skips files and functions. These tests hold it to a check of each file by name, which skips nothing,
//! and see that every `broadcast` call is accounted for. `tools/check_reference.py` does the same on other trees.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use tree_sitter::Node;

use crate::common::{CALLER, HELPER, NONE, Scratch, items, text};
use crate::support::batch::{Project, number};
use crate::support::cases::corpus;
use crate::support::dice::Dice;
use crate::support::{assert_none, parse};

/// The projects, each in a folder of its name.
fn laid_out(projects: &[(String, Project)]) -> Scratch {
    let scratch = Scratch::bare();
    for (name, project) in projects {
        scratch.write(format!("{name}/.git/HEAD"), "");
        project.iter().for_each(|(file, text)| scratch.write(format!("{name}/{file}"), text));
    }
    scratch
}

fn cases() -> Vec<(String, Project)> {
    corpus().into_iter().map(|case| (case.name.replace(['/', '.'], "-"), case.project)).collect()
}

/// Every finding and every listed broadcast, in full.
fn results(scratch: &Scratch, options: &[&str]) -> BTreeSet<String> {
    let report =
        scratch.run(&[&["--format", "json", "--fail-on", "never"], options].concat()).exits(0).json();
    let list = scratch.run(&[&["list", "--format", "json"], options].concat()).exits(0).json();
    items(&report["diagnostics"]).iter().chain(items(&list["broadcasts"])).map(Value::to_string).collect()
}

#[track_caller]
fn assert_survey_loses_nothing(projects: &[(String, Project)]) {
    let scratch = laid_out(projects);
    let files =
        projects.iter().flat_map(|(name, project)| project.keys().map(move |file| format!("{name}/{file}")));
    let files: Vec<_> = files.filter(|file| !file.ends_with(".toml")).collect();
    let (surveyed, named) =
        (results(&scratch, &[]), results(&scratch, &Vec::from_iter(files.iter().map(String::as_str))));
    assert!(surveyed.len() > projects.len(), "only {} results", surveyed.len());
    let only_surveyed = surveyed.difference(&named).map(|it| format!("surveyed only: {it}"));
    let only_named = named.difference(&surveyed).map(|it| format!("named only: {it}"));
    assert_none(&only_surveyed.chain(only_named).collect::<Vec<_>>());
}

fn nodes(root: Node) -> Vec<Node> {
    let (mut all, mut next) = (vec![root], 0);
    while let Some(&node) = all.get(next) {
        all.extend(node.children(&mut node.walk()));
        next += 1;
    }
    all
}

/// `source` with a random indentation on each line, or `None` if indentation may have a meaning in it.
fn reindented(source: &str, dice: &mut Dice) -> Option<String> {
    let tree = parse(source);
    let all = nodes(tree.root_node());
    let is_indented = |node: &Node| match node.kind() {
        "indented_block" => node.named_child_count() > 1,
        "template_body" | "enum_body" | "with_template_body" => !source[node.byte_range()].starts_with('{'),
        kind => matches!(kind, "indented_cases" | "colon_argument" | "extension_definition" | "then" | "do"),
    };
    if tree.root_node().has_error() || all.iter().any(is_indented) {
        return None;
    }
    let strings: Vec<_> =
        all.iter().filter(|node| node.kind().contains("string")).map(Node::byte_range).collect();
    let (mut changed, mut start) = (String::new(), 0);
    for line in source.split_inclusive('\n') {
        if start == 0 || strings.iter().any(|string| string.start < start && start < string.end) {
            changed += line;
        } else {
            changed += &" ".repeat(dice.below(9));
            changed += line.trim_start_matches([' ', '\t']);
        }
        start += line.len();
    }
    Some(changed)
}

fn reindented_cases() -> Vec<(String, Project)> {
    let all = cases();
    let total = all.len();
    let change = |case: &str, (file, text): (String, String)| {
        let mut dice = Dice::named(&format!("{case}/{file}"));
        let changed = if file.ends_with(".toml") { text } else { reindented(&text, &mut dice)? };
        Some((file, changed))
    };
    let changed: Vec<_> = all
        .into_iter()
        .filter_map(|(name, project)| {
            let project = project.into_iter().map(|file| change(&name, file)).collect::<Option<_>>()?;
            Some((name, project))
        })
        .collect();
    assert!(changed.len() * 2 > total, "only {} of {total} cases are Scala 2", changed.len());
    changed
}

/// The line of each call of a method named `broadcast`, as tree-sitter reads the whole of `source`.
fn call_lines(source: &str) -> Vec<usize> {
    fn method(node: Node) -> Option<Node> {
        match node.kind() {
            "generic_function" => method(node.child_by_field_name("function")?),
            "field_expression" => node.child_by_field_name("field"),
            _ => Some(node),
        }
    }
    let tree = parse(source);
    let names = nodes(tree.root_node()).into_iter().filter_map(|node| match node.kind() {
        "call_expression" => method(node.child_by_field_name("function")?),
        "infix_expression" => node.child_by_field_name("operator"),
        _ => None,
    });
    let names = names.filter(|name| source[name.byte_range()].trim_matches('`') == "broadcast");
    names.map(|name| name.start_position().row + 1).collect()
}

/// How the calls on each line of each file ended.
fn ends(scratch: &Scratch) -> BTreeMap<(String, usize), Vec<String>> {
    let mut ends = BTreeMap::<_, Vec<_>>::new();
    for row in scratch.run(&["list", "--calls"]).exits(0).out.lines() {
        let row: Value = serde_json::from_str(row).unwrap();
        let place = (text(&row["path"]).to_owned(), number(&row["line"]));
        ends.entry(place).or_default().push(text(&row["end"]).to_owned());
    }
    ends
}

#[track_caller]
fn assert_calls_are_accounted_for(projects: &[(String, Project)]) {
    let scratch = laid_out(projects);
    let ends = ends(&scratch);
    let list = scratch.run(&["list", "--format", "json"]).exits(0).json();
    let listed: BTreeSet<_> =
        items(&list["broadcasts"]).iter().map(|it| (text(&it["path"]), number(&it["line"]))).collect();
    let found = scratch.found(&[]);
    let (mut calls, mut faults) = (0, Vec::new());
    for (name, project) in projects {
        for (file, source) in project.iter().filter(|(file, _)| !file.ends_with(".toml")) {
            let path = format!("{name}/{file}");
            let is_reported = found.iter().any(|it| it.starts_with(&path) && it.ends_with(" not-analysed"));
            let lines = call_lines(source);
            for &line in &lines {
                let ends = ends.get(&(path.clone(), line)).map_or(&[][..], Vec::as_slice);
                let is_shown = |end: &String| match end.as_str() {
                    "listed" => listed.contains(&(&path, line)),
                    "not-analysed" => is_reported,
                    other => other == "not-sparks",
                };
                calls += 1;
                if ends.len() < lines.iter().filter(|&&it| it == line).count() || !ends.iter().all(is_shown) {
                    faults.push(format!("{path}:{line}: {ends:?}"));
                }
            }
        }
    }
    assert!(calls * 2 > projects.len(), "only {calls} calls");
    assert_none(&faults);
}

#[test]
fn the_survey_changes_no_finding_of_the_corpus() {
    assert_survey_loses_nothing(&cases());
}

#[test]
fn the_survey_changes_no_finding_of_the_corpus_reindented() {
    assert_survey_loses_nothing(&reindented_cases());
}

#[test]
fn every_call_in_the_corpus_is_accounted_for() {
    assert_calls_are_accounted_for(&cases());
    assert_calls_are_accounted_for(&reindented_cases());
}

#[test]
fn each_call_ends_in_one_of_three_ways_wherever_it_stands() {
    let source = r#"import org.apache.spark.SparkContext
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.broadcast
class Places(sc: SparkContext, wide: DataFrame) {
  def plain(): Unit = sc.broadcast(1).destroy()
  def infix(): Unit = (sc broadcast 1).destroy()
  def spliced(): Unit = println(s"sc.broadcast(0) is ${sc.broadcast(1).value}")
  def hint(): DataFrame = wide.join(broadcast(wide), "id")
  def default(table: Any = sc.broadcast(1)): Unit = ()
  def broken(): Unit = { val = sc.broadcast(1) }
  // sc.broadcast(1)
}
/* never closed, before sc.broadcast(1)
object Hidden { def run(sc: SparkContext) = sc.broadcast(1) }
"#;
    let scratch = Scratch::with(&[("Places.scala", source)]);
    let ends: Vec<_> = ends(&scratch).into_iter().map(|((_, line), ends)| (line, ends.join(" "))).collect();
    let expected = [
        (5, "listed"),
        (6, "listed"),
        (7, "listed"),
        (8, "not-sparks"),
        (9, "not-analysed"),
        (10, "not-analysed"),
        (13, "not-analysed"),
        (14, "listed"),
    ];
    assert_eq!(ends, expected.map(|(line, end)| (line, end.to_owned())));
    let reported: Vec<_> = scratch.found(&[]).into_iter().filter(|it| it.ends_with("not-analysed")).collect();
    assert_eq!(reported, [9, 10, 13].map(|line| format!("Places.scala:{line} not-analysed")));
}

#[test]
fn a_helper_is_found_with_a_line_break_or_a_comment_after_its_keywords() {
    let helper = HELPER.replace("object ", "object /* of */ ").replace("def ", "def\n    ");
    assert_eq!(Scratch::with(&[("Caller.scala", CALLER), ("Cleanup.scala", &helper)]).found(&[]), NONE);
}

#[test]
fn a_factory_that_is_an_apply_is_found_under_each_name_of_its_instance() {
    let maker = "class Maker { def apply(sc: org.apache.spark.SparkContext) = sc.broadcast(1) }";
    let holder = "class Holder(val passed: Maker) { val made = new Maker; val broadcast = new Maker; val all = List(new Maker) }
object Tables extends Maker
class Heir extends Maker
case class Kit(tool: Maker)
object Shelf { val kit = Kit(new Maker); val byName: Map[String, Maker] = Map(); val later: () => Maker = null }
object Makers { def apply(): Maker = new Maker }";
    let again = "object Again { val holder = new Holder(null); val twice = holder.made }";
    for (parameter, value) in [
        ("Holder", "it.made(sc)"),
        ("Holder", "it.made.apply(sc)"),
        ("Holder", "it.passed(sc)"),
        ("Holder", "it.broadcast.apply(sc)"),
        ("Holder", "it.all.head.apply(sc)"),
        ("Holder", "{ val local = it.made; local(sc) }"),
        ("Heir", "it(sc)"),
        ("Int", "Tables(sc)"),
        ("Int", "Shelf.byName(\"a\").apply(sc)"),
        ("Int", "Shelf.later().apply(sc)"),
        ("Int", "Shelf.kit match { case Kit(it) => it(sc) }"),
        ("Int", "{ val local = Makers(); local(sc) }"),
        ("Int", "Again.twice(sc)"),
    ] {
        let user = format!(
            "object User {{ def run(sc: org.apache.spark.SparkContext, it: {parameter}): Unit = {{
  val b = {value}
  println(b.value)
}} }}"
        );
        let files =
            [("Maker.scala", maker), ("Holder.scala", holder), ("Again.scala", again), ("User.scala", &user)];
        let scratch = Scratch::with(&files);
        assert_eq!(scratch.found(&[]), ["User.scala:2 leak"], "{value}");
        assert_eq!(results(&scratch, &[]), results(&scratch, &files.map(|(name, _)| name)), "{value}");
    }
}

#[test]
fn an_objects_apply_is_found_through_a_field_and_in_a_stored_lambda() {
    let maker = "object Maker { def apply(sc: org.apache.spark.SparkContext) = sc.broadcast(1) }";
    let user = "object User { def job(sc: org.apache.spark.SparkContext) = () => {
  val b = Holder.made(sc)
  println(b.value)
} }";
    let holder = "object Holder { val made = Maker }";
    let scratch = Scratch::with(&[("Maker.scala", maker), ("Holder.scala", holder), ("User.scala", user)]);
    assert_eq!(scratch.found(&[]), ["User.scala:2 leak"]);
}
