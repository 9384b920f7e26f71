//! Runs the cases of `corpus/` and the examples of `docs/rules/`.
//!
//! A case is a Scala file, or a folder `corpus/GROUP/NAME`. Each line that must get a finding ends in
//! `// want RULE`, and no other line may get one, but for the [`SIDE_NOTES`].
//!
//! Where `NAME.scala.fixed` stands beside a file, `--fix` must produce it, and with `--unsafe-fixes` it must produce
//! `NAME.scala.unsafe`. To add one, create it empty; `BLESS=1 cargo test corpus::` rewrites them all.

use std::collections::BTreeSet;
use std::fs;

use crate::common::{items, text};
use crate::support::assert_none;
use crate::support::batch::{Batch, Found, alone, new_errors, number};
use crate::support::cases::{Case, Mark, SIDE_NOTES, corpus, files_under, relative, repository};

fn batch(cases: &[Case]) -> Batch {
    Batch::of(cases.iter().map(|case| case.project.clone()))
}

/// How the findings differ from the markers, in the files that `counts` picks.
fn mismatches(case: &Case, found: &[Found], counts: impl Fn(&str) -> bool) -> Vec<String> {
    let wanted: Vec<_> = case.wanted.iter().filter(|want| counts(&want.file)).collect();
    let marks =
        |found: &Found| wanted.iter().any(|want| want.file == found.file && want.rules.contains(&found.rule));
    let compared = found.iter().filter(|found| !SIDE_NOTES.contains(&found.rule.as_str()) || marks(found));
    let got: BTreeSet<Mark> = compared.map(|it| (it.file.clone(), it.line, it.rule.clone())).collect();
    let missing = wanted
        .iter()
        .filter(|want| !want.is_optional() && !got.iter().any(|mark| want.accepts(mark)))
        .map(|want| format!("{}: missing {}", place(case, &want.file, want.line), want.rules.join("|")));
    let unwanted = got
        .iter()
        .filter(|mark| !wanted.iter().any(|want| want.accepts(mark)))
        .map(|(file, line, rule)| format!("{}: unwanted {rule}", place(case, file, *line)));
    missing.chain(unwanted).collect()
}

fn place(case: &Case, file: &str, line: usize) -> String {
    if case.project.len() == 1 {
        format!("{}:{line}", case.name)
    } else {
        format!("{}/{file}:{line}", case.name)
    }
}

#[track_caller]
fn assert_markers_hold(cases: &[Case]) {
    let found = batch(cases).check();
    let faults = cases.iter().zip(&found).flat_map(|(case, found)| mismatches(case, found, |_| true));
    assert_none(&faults.collect::<Vec<_>>());
}

/// The Scala blocks under `## Faulty` and `## Right` of every rule's page.
fn examples() -> Vec<Case> {
    let (folder, mut cases) = (repository().join("docs/rules"), Vec::new());
    for path in files_under(&folder, &["md"]) {
        let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let rule = path.file_stem().unwrap().to_str().unwrap();
        for heading in ["Faulty", "Right"] {
            let name = format!("{}, {heading}", relative(&path, repository()));
            let section = page.split("\n## ").find(|it| it.starts_with(heading)).unwrap_or_default();
            assert!(section.contains("```scala\n"), "{name}: no example");
            for block in section.split("```scala\n").skip(1) {
                let mut project = alone(block.split_once("```").unwrap().0);
                project.extend(
                    rule.starts_with("cache-")
                        .then(|| ("broadcast-lint.toml".into(), "caches = true".into())),
                );
                let case = Case::new(name.clone(), &folder, project);
                match heading {
                    "Faulty" => {
                        assert!(case.wanted.iter().any(|want| want.rules == [rule]), "{name}: no marker")
                    }
                    _ => assert!(case.wanted.is_empty(), "{name}: a marker"),
                }
                cases.push(case);
            }
        }
    }
    cases
}

fn corpus_and_examples() -> Vec<Case> {
    corpus().into_iter().chain(examples()).collect()
}

#[test]
fn each_case_gets_exactly_the_findings_it_marks() {
    assert_markers_hold(&corpus());
}

#[test]
fn each_example_of_the_manual_gets_exactly_the_findings_it_marks() {
    let examples = examples();
    assert_markers_hold(&examples);
    let right: Vec<_> = examples.into_iter().filter(|case| case.wanted.is_empty()).collect();
    for (case, found) in right.iter().zip(batch(&right).check()) {
        assert!(found.is_empty(), "{}: {found:?}", case.name);
    }
}

#[test]
fn a_file_of_a_project_gets_the_same_findings_when_named_alone() {
    let cases = corpus();
    let projects = cases.iter().filter(|case| case.project.len() > 1);
    let runs: Vec<(&Case, &str)> = projects
        .flat_map(|case| case.project.keys().map(move |file| (case, file.as_str())))
        .filter(|(_, file)| !file.ends_with(".toml"))
        .collect();
    let files: Vec<_> = runs.iter().map(|&(_, file)| file).collect();
    let batch = Batch::of(runs.iter().map(|(case, _)| case.project.clone()));
    for (((case, file), named), whole) in runs.iter().zip(batch.check_only(&files)).zip(batch.check()) {
        assert_none(&mismatches(case, &named, |it| it == *file));
        let in_whole: Vec<_> = whole.iter().filter(|it| it.file == *file).map(|it| &it.json).collect();
        assert_eq!(named.iter().map(|it| &it.json).collect::<Vec<_>>(), in_whole, "{}/{file}", case.name);
    }
}

#[test]
fn fixing_adds_no_error_and_is_done_in_one_run() {
    let (cases, mut faults) = (corpus_and_examples(), Vec::new());
    let before = batch(&cases).check();
    for options in [&["--fix"][..], &["--fix", "--unsafe-fixes"]] {
        let batch = batch(&cases);
        batch.run(options);
        let once = batch.read();
        let after = batch.run(options);
        let twice = batch.read();
        for (index, case) in cases.iter().enumerate() {
            let mut fault = |what: &str| faults.push(format!("{}: {} {what}", case.name, options.join(" ")));
            for rule in new_errors(&before[index], &after[index]) {
                fault(&format!("adds {rule}"));
            }
            if once[index] != twice[index] {
                fault("changes it a second time");
            }
            if after[index].iter().any(|found| found.json["fix"]["safety"] == "safe") {
                fault("leaves a safe fix unapplied");
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn each_fix_applied_alone_removes_its_finding_and_adds_no_error() {
    let cases = corpus_and_examples();
    let before = batch(&cases).check();
    let mut trials = Vec::new();
    for (case, all) in cases.iter().zip(&before) {
        for found in all {
            let Some(fixed) = found.fixed_alone(&case.project[&found.file]) else { continue };
            let mut project = case.project.clone();
            project.insert(found.file.clone(), fixed);
            trials.push((case, all, found, project));
        }
    }
    let after = Batch::of(trials.iter().map(|(.., project)| project.clone())).check();
    let mut faults = Vec::new();
    for ((case, before, found, project), after) in trials.iter().zip(&after) {
        // Lines move and an unbound call gets a name, so the finding is known by its file and rule.
        let count = |all: &[Found]| {
            all.iter().filter(|it| (&it.file, &it.rule) == (&found.file, &found.rule)).count()
        };
        let mut added = new_errors(before, after);
        // A broadcast gets one leak finding, so an overwrite can hide that its variable's last value leaks too.
        let is_same = |it: &&Found| it.json["broadcast"]["name"] == found.json["broadcast"]["name"];
        if found.rule == "leak-on-overwrite"
            && after.iter().filter(|it| it.rule == "leak-on-path").all(|it| is_same(&it))
        {
            added.retain(|&rule| rule != "leak-on-path");
        }
        if count(after) >= count(before) || !added.is_empty() {
            let place = place(case, &found.file, found.line);
            let what = if added.is_empty() { "leaves it".to_owned() } else { format!("adds {added:?}") };
            faults.push(format!("{place}: the fix of {} {what}:\n{}", found.rule, project[&found.file]));
        }
    }
    assert_none(&faults);
}

#[test]
fn no_fix_adds_an_unpersist_of_a_broadcast_and_each_unsafe_one_names_a_line() {
    let cases = corpus_and_examples();
    let mut faults = Vec::new();
    for (case, all) in cases.iter().zip(batch(&cases).check()) {
        for found in all.iter().filter(|found| found.rule.starts_with("leak")) {
            let before = &case.project[&found.file];
            let Some(after) = found.fixed_alone(before) else { continue };
            if after.matches("unpersist").count() > before.matches("unpersist").count() {
                faults.push(format!("{}: its fix unpersists", place(case, &found.file, found.line)));
            }
            let doubt = text(&found.json["help"]).split_once("not proved safe: ");
            let names_a_line = doubt.is_some_and(|(_, doubt)| doubt.contains("(line "));
            if names_a_line != (found.json["fix"]["safety"] == "unsafe") {
                faults
                    .push(format!("{}: its help does not fit its fix", place(case, &found.file, found.line)));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn calls_is_suggested_only_for_a_method_that_the_table_lacks() {
    let uses = [
        ("Warehouse.publish(tagged)", true),
        ("Warehouse.model().fit(tagged)", false),
        ("tagged.localCheckpoint()", false),
        ("new Warehouse(tagged)", false),
        ("Warehouse(tagged)", false),
        ("Warehouse.queue <<< tagged", false),
        ("Warehouse.wrap(shared).value", true),
    ];
    for (code, is_suggested) in uses {
        for ending in ["", "; ()"] {
            let job = format!(
                "import org.apache.spark.sql.DataFrame\nimport org.example.Warehouse\n\
                 object Job {{\n  def run(rows: DataFrame) = {{\n    \
                 val shared = rows.sparkSession.sparkContext.broadcast(1)\n    \
                 val tagged = rows.filter(_.getInt(0) > shared.value)\n    {code}{ending}\n  }}\n}}\n"
            );
            let found = Batch::of([alone(&job)]).check().remove(0);
            let help = text(&found[0].json["help"]);
            assert!(is_suggested || !help.contains("[calls]"), "{code}{ending}: {help}");
            assert!(!help.contains("If `value`"), "{code}{ending}: {help}");
            assert!(!code.contains("publish") || help.contains("If `publish` keeps nothing"), "{help}");
        }
    }
}

#[test]
fn a_case_marked_no_fix_gets_no_patch() {
    let mut cases = corpus();
    cases.retain(|case| case.unfixable_files().next().is_some());
    let (batch, mut faults) = (batch(&cases), Vec::new());
    let found = batch.check();
    batch.run(&["--fix"]);
    for ((case, found), after) in cases.iter().zip(found).zip(batch.read()) {
        for file in case.unfixable_files() {
            let is_offered = found.iter().any(|it| it.file == *file && it.json["fix"]["safety"] == "safe");
            if is_offered || after[file] != case.project[file] {
                faults.push(format!(
                    "{}: it has a safe fix, and `--fix` gives:\n{}",
                    place(case, file, 1),
                    after[file]
                ));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn fixed_text_equals_the_file_beside_the_case() {
    assert_fixed_texts("fixed", &["--fix"]);
}

#[test]
fn text_with_unsafe_fixes_equals_the_file_beside_the_case() {
    assert_fixed_texts("unsafe", &["--fix", "--unsafe-fixes"]);
}

fn assert_fixed_texts(extension: &str, options: &[&str]) {
    let golden = |case: &Case, file: &str| case.folder.join(format!("{file}.{extension}"));
    let mut cases = corpus();
    cases.retain(|case| case.project.keys().any(|file| golden(case, file).exists()));
    let batch = batch(&cases);
    batch.run(options);
    let (mut unmatched, mut faults) = (files_under(&repository().join("corpus"), &[extension]), Vec::new());
    for (case, project) in cases.iter().zip(batch.read()) {
        for (file, fixed) in project.iter().filter(|(file, _)| golden(case, file).exists()) {
            let path = golden(case, file);
            unmatched.retain(|other| *other != path);
            let expected = fs::read_to_string(&path).unwrap();
            if std::env::var_os("BLESS").is_some() {
                fs::write(&path, fixed).unwrap();
            } else if expected != *fixed {
                let diff = similar::TextDiff::from_lines(&expected, fixed).unified_diff().to_string();
                faults.push(format!("{} differs; if rightly, run with BLESS=1\n{diff}", path.display()));
            }
        }
    }
    faults.extend(unmatched.iter().map(|path| format!("{} has no case", path.display())));
    assert_none(&faults);
}

#[test]
fn the_throw_that_skips_the_trainers_releases_is_labelled() {
    for state in ["2-unpersisted-at-the-end.scala", "3-destroyed-at-the-end.scala"] {
        let case = Case::of_file(&repository().join("corpus/word2vec").join(state));
        let throw = case.project[state].lines().position(|line| line.contains("throw new")).unwrap() + 1;
        let mut found = Batch::of([case.project]).check().remove(0);
        found.retain(|found| found.rule == "leak-on-path");
        assert_eq!(found.len(), 3, "{state}");
        for found in found {
            let at_throw = |label: &&serde_json::Value| number(&label["span"]["start"]["line"]) == throw;
            let label = items(&found.json["labels"]).iter().find(at_throw);
            assert!(label.is_some_and(|it| text(&it["message"]).contains("throw")), "{state}: {found:?}");
        }
    }
}
