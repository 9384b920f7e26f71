//! The linter against the interpreter, on generated functions and on what `--fix` makes of them.

use std::collections::BTreeSet;

use super::generate::programs;
use super::interpret::{self, Finding};
use super::program;
use crate::support::assert_none;
use crate::support::batch::{Batch, Found, alone};
use crate::support::cases::SIDE_NOTES;

const MISUSES: [&str; 2] = ["use-after-destroy", "double-destroy"];
const LEAKS: [&str; 4] = ["leak", "leak-on-path", "leak-on-exception", "leak-on-overwrite"];

fn interpreted(text: &str) -> BTreeSet<Finding> {
    interpret::findings(&program::read(text), text)
}

fn count(findings: &BTreeSet<Finding>, rules: &[&str]) -> usize {
    findings.iter().filter(|(_, rule)| rules.contains(&rule.as_str())).count()
}

fn numbered(text: &str) -> String {
    let lines = (1..).zip(text.lines()).skip_while(|(_, line)| !line.contains("def "));
    lines.map(|(number, line)| format!("{number:3} {line}\n")).collect()
}

fn disagreement(text: &str, found: &[Found]) -> Option<String> {
    let linted = found.iter().filter(|found| !SIDE_NOTES.contains(&found.rule.as_str()));
    let linted: BTreeSet<_> = linted.map(|found| (found.line, found.rule.clone())).collect();
    let run = interpreted(text);
    // Spark throws where lazy work is built over a destroyed broadcast. The linter may point at its action.
    let builds = |(line, rule): &Finding| {
        rule == "use-after-destroy" && text.lines().nth(line - 1).unwrap().contains("= rows.map")
    };
    let agrees =
        if run.iter().any(builds) { count(&linted, &["use-after-destroy"]) > 0 } else { linted == run };
    (!agrees).then(|| format!("linter: {linted:?}\npaths:  {run:?}\n{}", numbered(text)))
}

#[test]
fn the_linter_finds_what_running_every_path_finds() {
    let programs = programs(700);
    let seen: BTreeSet<_> =
        programs.iter().flat_map(|text| interpreted(text)).map(|(_, rule)| rule).collect();
    assert_eq!(seen.len(), MISUSES.len() + LEAKS.len(), "the programs show only {seen:?}");
    let found = Batch::of(programs.iter().map(alone)).check();
    let faults = programs.iter().zip(&found).filter_map(|(text, found)| disagreement(text, found));
    assert_none(&faults.collect::<Vec<_>>());
}

#[test]
fn a_broadcast_made_in_a_finally_leaves_by_the_exit_that_is_under_way() {
    for exit in ["rows.count()", "if (coin.toss) return"] {
        let lines = [
            "object Refresh {",
            "def run(sc: SparkContext, rows: RDD[Int], coin: Coin): Unit = {",
            "var b = sc.broadcast(1)",
            &format!("try {{ {exit} }} finally {{"),
            "b.destroy()",
            "b = sc.broadcast(2)",
            "}",
            "b.destroy()",
            "}}",
        ];
        let text = lines.join("\n");
        assert_none(disagreement(&text, &Batch::of([alone(&text)]).check()[0]).as_slice());
    }
}

fn without_misuse(mut programs: Vec<String>) -> Vec<String> {
    programs.retain(|text| count(&interpreted(text), &MISUSES) == 0);
    programs
}

/// What is left of a text without its releases, its layout and the `try` that a fix adds.
fn work(text: &str) -> Vec<&str> {
    let is_work = |word: &&str| {
        ["count()", ".value", "broadcast(", "return", "throw", "break"].iter().any(|it| word.contains(it))
    };
    text.split([' ', '\n', ';']).filter(is_work).collect()
}

#[test]
fn a_fixed_function_does_the_same_work_and_no_path_breaks() {
    let programs = without_misuse(programs(500));
    let batch = Batch::of(programs.iter().map(alone));
    let left = batch.run(&["--fix", "--unsafe-fixes"]);
    let fixed = batch.read();
    batch.run(&["--fix", "--unsafe-fixes"]);
    assert!(fixed == batch.read(), "a second fix is not empty");

    let (mut faults, mut leaks_before, mut leaks_after) = (Vec::new(), 0, 0);
    for ((before, after), left) in programs.iter().zip(fixed.iter().flat_map(|it| it.values())).zip(&left) {
        let (was, is) = (interpreted(before), interpreted(after));
        leaks_before += count(&was, &LEAKS);
        leaks_after += count(&is, &LEAKS);
        let fault = if count(&is, &MISUSES) > 0 || count(&is, &LEAKS) > count(&was, &LEAKS) {
            Some(format!("the fix does harm: {is:?}\n{}", numbered(after)))
        } else if work(before) != work(after) {
            Some(format!("the fix changes the work:\n{}", numbered(after)))
        } else {
            disagreement(after, left).filter(|_| before != after)
        };
        faults.extend(fault.map(|fault| format!("{fault}before the fix:\n{}", numbered(before))));
    }
    println!("{leaks_after} of {leaks_before} leaks are left");
    assert_none(&faults);
    assert!(leaks_after * 2 < leaks_before);
}

#[test]
fn each_fix_applied_alone_mends_a_leak_and_breaks_no_path() {
    let programs = without_misuse(programs(500));
    let (mut tried, mut faults) = (0, Vec::new());
    for (before, all) in programs.iter().zip(Batch::of(programs.iter().map(alone)).check()) {
        let was = interpreted(before);
        for found in all.iter().filter(|found| LEAKS.contains(&found.rule.as_str())) {
            let Some(after) = found.fixed_alone(before) else { continue };
            let (is, rule) = (interpreted(&after), [found.rule.as_str()]);
            tried += 1;
            if count(&is, &MISUSES) > 0 || count(&is, &rule) >= count(&was, &rule) {
                let (fixed, before, after) = ((found.line, &found.rule), numbered(before), numbered(&after));
                faults.push(format!("the fix of {fixed:?} in\n{before}leaves {is:?} in\n{after}"));
            }
        }
    }
    assert_none(&faults);
    assert!(tried > programs.len() / 2, "only {tried} fixes");
}
