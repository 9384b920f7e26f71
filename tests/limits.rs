//! Code far past what people write gets its finding or `not-analysed`, and hides nothing else.

use crate::common::{LEAK, Scratch};

/// A function whose broadcast `b` is made on line 5, then `members`, then a function with a plain leak.
fn file(body: &str, members: &str) -> String {
    format!(
        "import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
object Large {{
  def run(sc: SparkContext, n: Int): Unit = {{
    val b = sc.broadcast(1)
    {body}
  }}
  {members}
  def beside(sc: SparkContext): Unit = {{
    val forgotten = sc.broadcast(2)
    println(forgotten.value)
  }}
}}
"
    )
}

const JOB: &str = "sc.parallelize(1 to 9).map(_ + b.value).count()";

fn nested(opening: &str, inside: &str, closing: &str, depth: usize) -> String {
    [&opening.repeat(depth), inside, &closing.repeat(depth)].concat()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n    ")
}

/// The rules found in `text` but for the leak beside. That and the other file's must be found, and the human
/// format and `--fix` must get through.
#[track_caller]
fn rules(text: &str) -> Vec<String> {
    let scratch = Scratch::with(&[("Large.scala", text), ("Other.scala", LEAK)]);
    let beside = text.lines().position(|line| line.contains("val forgotten")).unwrap() + 1;
    let mut found = scratch.found(&[]);
    for expected in [format!("Large.scala:{beside} leak"), "Other.scala:5 leak".to_owned()] {
        let index = found.iter().position(|it| *it == expected);
        found.remove(index.unwrap_or_else(|| panic!("no {expected} in {found:?}")));
    }
    let rules: Vec<_> = found.iter().map(|it| it.split_once(' ').unwrap().1.to_owned()).collect();

    let fixing = scratch.run(&["--fix", "--fail-on", "never"]).exits(0);
    assert!(scratch.text("Large.scala").contains("forgotten.destroy()"), "{}", fixing.err);
    assert_eq!(fixing.out.contains("[not-analysed]"), rules.iter().any(|rule| rule == "not-analysed"));
    rules
}

/// For code that may be past a limit.
#[track_caller]
fn assert_found_or_not_analysed(body: &str, rule: &str) {
    let found = rules(&file(body, ""));
    assert!(found == [rule] || found == ["not-analysed"], "{found:?}");
}

#[test]
fn twenty_thousand_nested_brackets() {
    assert_found_or_not_analysed(&format!("println({})", nested("(", "b.value", ")", 20_000)), "leak");
}

#[test]
fn twenty_thousand_nested_calls() {
    assert_found_or_not_analysed(&format!("println({})", nested("List(", "b.value", ")", 20_000)), "leak");
}

#[test]
fn twenty_thousand_nested_blocks() {
    assert_found_or_not_analysed(&format!("println({})", nested("{ ", "b.value", " }", 20_000)), "leak");
}

#[test]
fn twenty_thousand_nested_interpolations() {
    assert_found_or_not_analysed(&format!("println({})", nested("s\"${", "b.value", "}\"", 20_000)), "leak");
}

#[test]
fn twenty_thousand_nested_types_and_patterns() {
    assert_found_or_not_analysed(&format!("val x: {} = null", nested("List[", "Int", "]", 20_000)), "leak");
    assert_found_or_not_analysed(&format!("val {} = n", nested("Some(", "x", ")", 20_000)), "leak");
}

#[test]
fn nesting_within_the_limit_is_analysed() {
    assert_eq!(rules(&file(&format!("println({})", nested("(", "b.value", ")", 1_900)), "")), ["leak"]);
    assert_eq!(rules(&file(&nested("if (n > 0) { ", "b.destroy()", " }", 900), "")), ["leak-on-path"]);
}

#[test]
fn forty_nested_loops_and_lambdas() {
    assert_eq!(rules(&file(&nested("while (n > 0) { ", JOB, " }", 40), "")), ["leak"]);
    assert_eq!(rules(&file(&nested("Seq(n).foreach { n => ", JOB, " }", 40), "")), ["leak"]);
}

#[test]
fn a_chain_of_thousands_of_calls() {
    let chain = |calls| {
        format!(
            "sc.parallelize(1 to 9).map(_ + b.value){}.count()\n    b.destroy()",
            ".map(_ + 1)".repeat(calls)
        )
    };
    assert_eq!(rules(&file(&chain(900), "")), ["leak-on-exception"]);
    assert_found_or_not_analysed(&chain(5_000), "leak-on-exception");
    assert_found_or_not_analysed(&format!("println(b.value{})", " + 1".repeat(5_000)), "leak");
}

#[test]
fn three_hundred_branches_in_a_row() {
    let jobs = numbered(300, |case| format!("if (n == {case}) {JOB} else println(n)"));
    assert_eq!(rules(&file(&format!("{jobs}\n    b.destroy()"), "")), ["leak-on-exception"]);
    let returns = numbered(300, |case| format!("if (n == {case}) return"));
    assert_eq!(rules(&file(&format!("{returns}\n    b.destroy()"), "")), ["leak-on-path"]);
    let released = numbered(300, |case| format!("if (n == {case}) {{ b.destroy(); return }}"));
    assert_eq!(rules(&file(&format!("{released}\n    b.destroy()"), "")), crate::common::NONE);
}

#[test]
fn three_hundred_defaults_in_one_expression() {
    let defaults = numbered(300, |key| format!("settings.getOrElse({key}, 0),"));
    assert_eq!(
        rules(&file(&format!("val settings = Map(1 -> n)\n    println(List({defaults} 0))\n    {JOB}"), "")),
        ["leak"]
    );
}

#[test]
fn three_hundred_arms_of_one_branch() {
    let ladder = numbered(300, |case| format!("if (n == {case}) b.destroy() else"));
    assert_eq!(rules(&file(&format!("{ladder} ()"), "")), ["leak-on-path"]);
    let arms = numbered(300, |case| format!("case {case} => b.destroy()"));
    assert_eq!(rules(&file(&format!("n match {{ {arms} }}"), "")), crate::common::NONE);
}

#[test]
fn forty_finallys_nested_in_their_bodies() {
    let inner = nested("try { if (n == 0) return; ", JOB, &format!(" }} finally {{ {JOB} }}"), 40);
    assert_eq!(rules(&file(&format!("try {{ {inner} }} finally b.destroy()"), "")), crate::common::NONE);
    assert_eq!(rules(&file(&format!("{inner}\n    b.destroy()"), "")), ["leak-on-path"]);
}

#[test]
fn forty_finallys_nested_in_their_finally_clauses() {
    let around =
        |inside| nested(&format!("try {{ if (n == 0) return; {JOB} }} finally {{ "), inside, " }", 40);
    assert_found_or_not_analysed(&around("if (n > 9) b.destroy()"), "leak-on-path");
    let found = rules(&file(&around("b.destroy()"), ""));
    assert!(found.is_empty() || found == ["not-analysed"], "{found:?}");
}

#[test]
fn helpers_that_call_each_other_in_a_ring() {
    for size in [1, 2, 50] {
        let ring = |last: &str| {
            numbered(size, |at| {
                let calls = [1, 2].map(|step| format!("pass{}(h, n - 1)", (at + step) % size));
                format!(
                    "def pass{at}(h: Broadcast[Int], n: Int): Unit = if (n > 9) {} else if (n > 0) {} else {last}",
                    calls[0], calls[1]
                )
            })
        };
        assert_eq!(rules(&file("pass0(b, n)", &ring("println(h.value)"))), ["leak"], "{size}");
        assert_eq!(rules(&file("pass0(b, n)", &ring("h.destroy()"))), crate::common::NONE, "{size}");
    }
}

#[test]
fn local_functions_that_call_each_other_in_a_ring() {
    let ring = numbered(40, |at| {
        format!(
            "def pass{at}(): Unit = if (n > b.value) pass{}() else pass{}()",
            (at + 1) % 40,
            (at + 2) % 40
        )
    });
    assert_eq!(rules(&file(&format!("{ring}\n    if (n > 0) pass0()"), "")), ["leak"]);
}

#[test]
fn a_line_of_a_thousand_helpers() {
    let line = numbered(1_000, |at| format!("def pass{at}(h: Broadcast[Int]): Unit = pass{}(h)", at + 1));
    let found =
        rules(&file("pass0(b)", &format!("{line}\n  def pass1000(h: Broadcast[Int]): Unit = h.destroy()")));
    assert!(found.iter().all(|rule| rule == "not-analysed"), "{found:?}");
}

#[test]
fn a_syntax_error_hides_nothing_in_the_next_function() {
    for body in ["val = 1", "b.value +* match", "println(\"unclosed)", "if n > 0) return"] {
        assert_eq!(rules(&file(body, "")), ["not-analysed"], "{body}");
    }
}

#[test]
fn an_unbalanced_bracket_hides_nothing_in_the_next_function() {
    for body in ["if (n > 0) {", "println(b.value", "val x: List[Int = Nil", "println(b.value))", "n }"] {
        println!("{body}");
        assert_found_or_not_analysed(body, "leak");
    }
}

#[test]
fn a_line_of_a_thousand_factories_in_one_file() {
    let line = numbered(1_000, |at| format!("def make{at}(sc: SparkContext) = make{}(sc)", at + 1));
    let members = format!("{line}\n  def make1000(sc: SparkContext) = sc.broadcast(3)");
    assert_eq!(
        rules(&file("b.destroy()\n    val made = make0(sc)\n    println(made.value)", &members)),
        ["leak"]
    );
}

#[test]
fn a_line_of_factories_through_three_hundred_files() {
    let link = |at: usize, value: &str| {
        format!(
            "import org.apache.spark.SparkContext\nobject Link{at} {{\n  def make{at}(sc: SparkContext) = {value}\n}}\n"
        )
    };
    let scratch =
        Scratch::with(&[("Job.scala", &LEAK.replace("sc.broadcast(Set(1, 2))", "Link0.make0(sc)"))]);
    for at in 0..300 {
        scratch.write(format!("Link{at}.scala"), link(at, &format!("Link{0}.make{0}(sc)", at + 1)));
    }
    scratch.write("Link300.scala", link(300, "sc.broadcast(Set(1, 2))"));
    assert_eq!(scratch.found(&[]), ["Job.scala:5 leak"]);
}

#[test]
fn a_line_of_two_thousand_factories_of_one_name() {
    let link = |at| {
        format!("object Link{at} {{ def get(sc: SparkContext): Broadcast[Int] = Link{}.get(sc) }}", at + 1)
    };
    let last = "object Link2000 { def get(sc: SparkContext): Broadcast[Int] = sc.broadcast(3) }";
    let members = format!("{}\n  {last}", numbered(2_000, link));
    assert_eq!(
        rules(&file("b.destroy()\n    val made = Link0.get(sc)\n    println(made.value)", &members)),
        ["leak"]
    );
}

#[test]
fn a_factory_that_passes_its_handle_through_hundreds_of_names() {
    for step in ["val h{next} = h{at}", "var h{next} = h{at}", "val h{next} = if (n > {at}) h{at} else h{at}"]
    {
        let line = numbered(300, |at| {
            step.replace("{next}", &(at + 1).to_string()).replace("{at}", &at.to_string())
        });
        let members = format!(
            "def make(sc: SparkContext, n: Int) = {{\n    val h0 = sc.broadcast(3)\n    {line}\n    h300\n  }}"
        );
        let found =
            rules(&file("b.destroy()\n    val made = make(sc, n)\n    println(made.value)", &members));
        assert_eq!(found, ["leak"], "{step}");
    }
}

#[test]
fn a_caller_is_found_among_six_hundred_namesakes() {
    let members = format!(
        "def get(sc: SparkContext) = {{\n    val b = sc.broadcast(3)\n    sc.parallelize(1 to 9).map(_ + b.value)\n  }}
  def again(sc: SparkContext): Unit = while (true) get(sc).count()\n  {}",
        numbered(600, |at| format!("def other{at}(value: Option[Int]) = value.get"))
    );
    assert_eq!(rules(&file("b.destroy()", &members)), ["repeated-escape"]);
}

#[test]
fn a_function_past_a_limit_is_reported_though_it_makes_no_broadcast() {
    let line = numbered(220, |at| format!("def pass{at}(h: Broadcast[Int]): Unit = pass{}(h)", at + 1));
    let members = format!(
        "def start(h: Broadcast[Int]): Int = {{ pass0(h); h.value }}\n{line}
  def pass220(h: Broadcast[Int]): Unit = h.destroy()"
    );
    let found = Scratch::with(&[("Large.scala", &file("b.destroy()", &members))]).found(&[]);
    let expected = ["Large.scala:8 not-analysed", "Large.scala:8 use-after-destroy"];
    assert!(found.iter().any(|it| expected.contains(&it.as_str())), "{found:?}");
}

#[test]
fn a_line_of_subclasses_past_the_limit_is_not_called_clean() {
    let line = numbered(200, |at| format!("class Step{} extends Step{at}", at + 1));
    let members = format!("class Step0 {{ def make(sc: SparkContext) = sc.broadcast(3) }}\n{line}");
    let body = "b.destroy()\n    val made = new Step200().make(sc)\n    println(made.value)";
    assert_eq!(rules(&file(body, &members)), ["not-analysed"]);
}
