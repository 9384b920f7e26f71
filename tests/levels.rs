//! A finding's level: the default in tests, `[rules]`, `[[overrides]]` and `--rule`.

use crate::common::*;

const IN_TEST: &str = "core/src/test/scala/A.scala";

/// The level of the one finding in `file`, or `off`.
fn level(scratch: &Scratch, file: &str, options: &[&str]) -> String {
    let report = scratch.run(&[&["--format", "json", file], options].concat()).json();
    report["diagnostics"][0]["severity"].as_str().unwrap_or("off").to_owned()
}

#[test]
fn a_leak_in_a_test_is_a_note_and_is_not_fixed() {
    for (file, expected) in [
        (IN_TEST, "note"),
        ("src/it/A.scala", "note"),
        ("src/integrationTest/scala/A.scala", "note"),
        ("src/main/scala/src/test/A.scala", "error"),
        ("src/main/scala/test/A.scala", "error"),
        ("src/Latest/A.scala", "error"),
        ("src/ATest.scala", "error"),
        ("test/A.scala", "error"),
    ] {
        let scratch = Scratch::with(&[(file, LEAK)]);
        assert_eq!(level(&scratch, file, &[]), expected, "{file}");
        scratch.run(&["--fix"]).exits(0);
        assert_eq!(scratch.text(file) == LEAK, expected == "note", "{file}");
    }
}

#[test]
fn the_folders_above_a_project_make_no_test_of_it() {
    let scratch = Scratch::bare();
    for file in ["src/test/scala/checkout/A.scala", "src/SparkTest/A.scala", IN_TEST] {
        scratch.write(file, LEAK);
    }
    scratch.write("src/test/scala/checkout/.git", "");
    assert_eq!(level(&scratch, "src/test/scala/checkout/A.scala", &[]), "error");
    assert_eq!(level(&scratch, "src/SparkTest/A.scala", &[]), "error");
    assert_eq!(
        level(&scratch, IN_TEST, &[]),
        "note",
        "with no repository, the root is the file's own folder"
    );
}

#[test]
fn a_crash_in_a_test_keeps_its_level() {
    let twice = WARNING.replace("table.destroy()", "table.destroy()\n    table.destroy()");
    Scratch::with(&[(IN_TEST, &twice)]).run(&[]).exits(1).prints("error[double-destroy]");
}

#[test]
fn each_setting_wins_over_those_before_it() {
    let scratch = Scratch::with(&[(IN_TEST, LEAK), ("B.scala", LEAK)]);
    let mut config = "[rules]\nleak = \"warning\"\n".to_owned();
    scratch.write(CONFIG, &config);
    assert_eq!(level(&scratch, IN_TEST, &[]), "warning");
    scratch.run(&["--diff", IN_TEST]).exits(1).prints("table.destroy()");

    for (paths, rules, expected) in [
        ("\"core\"", "leak = \"off\"", "off"),
        ("\"other\", \"**/test/**\"", "Leak = \"ERROR\"", "error"),
        ("\"core/**\"", "lazy-escape = \"off\"", "error"),
    ] {
        config += &format!("\n[[overrides]]\npaths = [{paths}]\nrules = {{ {rules} }}\n");
        for (form, bytes) in as_saved(&config) {
            scratch.write(CONFIG, bytes);
            assert_eq!(level(&scratch, IN_TEST, &[]), expected, "{form}: {config}");
        }
    }
    assert_eq!(level(&scratch, "B.scala", &[]), "warning");
    assert_eq!(level(&scratch, IN_TEST, &["--rule", "leak=off", "--rule", "LEAK = Note"]), "note");
}

#[test]
fn a_faulty_level_gets_its_cause() {
    let scratch = Scratch::with(&[("A.scala", LEAK)]);
    scratch.run(&["--rule", "leak"]).exits(2).says("as in `leak=warning`");
    scratch.run(&["--rule", "laek=off"]).exits(2).says("the nearest is `leak`");
    scratch.run(&["--rule", "leak=loud"]).exits(2).says("\"note\" or \"off\"");
    for (config, cause) in [
        ("[overrides]\npaths = []", ":1: write each override under `[[overrides]]`"),
        ("\n[[overrides]]\npaths = [\"a\"]", ":2: this override has no `rules`"),
        ("[[overrides]]\nrules = {}", ":1: this override has no `paths`"),
        ("[[overrides]]\nfiles = []", ":2: unknown key `files`; the"),
        ("[[overrides]]\npaths = [\"[a\"]", ":2: error parsing glob"),
        ("colour = 1", ":1: unknown key `colour`; the keys are `exclude`, `fail-on`, "),
    ] {
        scratch.write(CONFIG, config);
        scratch.run(&[]).exits(2).says(cause);
    }
}
