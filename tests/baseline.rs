//! The baseline: writing it, what it hides, and paying it down.

use crate::common::*;

const CALL: &str = "    val table = sc.broadcast(Set(1, 2))\n";

fn baselined() -> Scratch {
    let scratch = Scratch::with(&[("src/A.scala", LEAK), (CONFIG, "baseline = \"base.json\"\n")]);
    scratch.run(&[]).exits(2).says("base.json: the baseline does not exist");
    scratch.run(&["--write-baseline", "base.json"]).exits(0).says("recorded 1 finding in base.json");
    scratch
}

#[test]
fn the_baseline_is_a_line_a_finding() {
    let expected = r#"{
  "version": 1,
  "findings": [
    {"path":"src/A.scala","function":"Job.run","broadcast":"table","rule":"leak","code":"sc.broadcast(Set(1,2))","runs":"unknown"}
  ]
}
"#;
    let scratch = baselined();
    assert_eq!(scratch.text("base.json"), expected);
    scratch.run_in("src", &["--write-baseline", "../base.json", "A.scala"]).exits(0);
    assert_eq!(scratch.text("base.json"), expected, "the old baseline hides nothing from the new one");
    for (_, bytes) in as_saved(expected) {
        scratch.write("base.json", bytes);
        scratch.run_in("src", &["A.scala"]).exits(0).says("no findings (1 in the baseline)");
    }
}

#[test]
fn the_baseline_survives_moves_and_edits() {
    let scratch = baselined();
    scratch.write(
        "src/A.scala",
        format!("// A header\n\n{}", LEAK.replace("(Set(1, 2))", "(\n  Set(1, 2, 3))")),
    );
    assert_eq!(scratch.found(&[]), NONE);
    scratch.write("src/B.scala", LEAK);
    assert_eq!(scratch.found(&[]), ["src/B.scala:5 leak"]);
}

#[test]
fn a_second_leak_of_the_same_name_is_the_one_reported() {
    let scratch = baselined();
    let earlier =
        "    if (sc.isLocal) {\n      val table = sc.broadcast(7)\n      println(table.value)\n    }\n";
    scratch.write("src/A.scala", LEAK.replace(CALL, &format!("{earlier}{CALL}")));
    assert_eq!(scratch.found(&[]), ["src/A.scala:6 leak"]);
}

#[test]
fn a_baseline_needs_no_repository_and_need_not_be_in_it() {
    let (plain, repository) = (Scratch::bare(), Scratch::with(&[("src/A.scala", LEAK)]));
    plain.write("src/deep/A.scala", LEAK);
    plain.run(&["--write-baseline", "own.json", "src"]).exits(0);
    assert_eq!(plain.found(&["--baseline", "own.json", "src/deep/A.scala"]), NONE);

    let outside = plain.path("outside.json");
    repository.run(&["--write-baseline", outside.to_str().unwrap()]).exits(0);
    let other_checkout = Scratch::with(&[("src/A.scala", LEAK)]);
    assert_eq!(other_checkout.found(&["--baseline", outside.to_str().unwrap()]), NONE);
}

#[test]
fn a_bad_baseline_gets_its_line_and_cause() {
    let scratch = baselined();
    let good = scratch.text("base.json");
    let cases = [
        (good.replace("  ]", "<<<<<<< HEAD\n  ]"), "base.json:5: not a baseline"),
        (good.replace("1,\n", "2,\n"), "base.json:2: the baseline has version 2"),
        (good.replace("\"leak\"", "\"leek\""), "base.json:4: not a baseline: unknown rule `leek`"),
        (good.replace("findings", "diagnostics"), "base.json:3: not a baseline: unknown field `diagnostics`"),
        (String::new(), "base.json:1: not a baseline"),
    ];
    for (text, cause) in cases {
        scratch.write("base.json", text);
        scratch.run(&[]).exits(2).says(cause);
    }
}

#[test]
fn an_incomplete_run_does_not_replace_the_baseline() {
    let scratch = baselined();
    let before = scratch.text("base.json");
    scratch.run(&["--write-baseline", "base.json", "sorce"]).exits(2).says("base.json: not written");
    scratch.run(&["--write-baseline", "no/such/folder.json"]).exits(2).says("cannot be written");
    assert_eq!(scratch.text("base.json"), before);
}

#[test]
fn no_baseline_shows_what_it_hides() {
    assert_eq!(baselined().found(&["--no-baseline"]), ["src/A.scala:5 leak"]);
}

#[test]
fn pruning_drops_what_is_mended_or_gone_and_adds_nothing() {
    let scratch = baselined();
    let only_the_first = scratch.text("base.json");
    for (file, source) in
        [("src/Mended.scala", LEAK), ("src/Gone.scala", LEAK), ("own/Emptied.scala", WARNING)]
    {
        scratch.write(file, source);
    }
    scratch.write("own/broadcast-lint.toml", "baseline = \"../base.json\"");
    scratch.run(&["--write-baseline", "base.json"]).exits(0).says("4 findings");
    scratch.run(&["--fix", "--no-baseline", "src/Mended.scala"]).exits(0);
    scratch.write("own/Emptied.scala", CLEAN);
    std::fs::remove_file(scratch.path("src/Gone.scala")).unwrap();
    scratch.run(&[]).exits(0).says("The baseline has 3 stale entries for --prune-baseline");

    scratch.write("src/New.scala", LEAK);
    scratch.run(&["--prune-baseline"]).exits(1).prints("New.scala").says("Dropped 3 stale entries");
    assert_eq!(scratch.text("base.json"), only_the_first);
}

#[test]
fn pruning_keeps_what_was_not_checked() {
    let scratch = baselined();
    let before = scratch.text("base.json");
    scratch.write("src/B.scala", CLEAN);
    let keeps = |options: &[&str]| {
        scratch.feed(&[&["--prune-baseline"], options].concat(), CLEAN).says("Dropped 0 stale entries");
        assert_eq!(scratch.text("base.json"), before, "{options:?}");
    };
    keeps(&["--rule", "leak=note", "--min-severity", "error"]);
    keeps(&["--stdin-filename", "src/A.scala", "-"]);
    scratch.write("src/A.scala", LEAK.replace("Set(1, 2))", "Set(1, 2) val"));
    keeps(&[]);
    scratch.write("src/A.scala", CLEAN);
    keeps(&["src/B.scala"]);
    keeps(&["--exclude", "A.scala"]);
    keeps(&["--rule", "leak=off"]);
}

#[test]
fn pruning_needs_a_baseline() {
    Scratch::with(&[("A.scala", CLEAN)]).run(&["--prune-baseline"]).exits(2).says("there is no baseline");
}

#[test]
fn a_baseline_replaces_no_source_and_no_configuration() {
    let files = [
        ("A.scala", LEAK),
        ("b.SC", LEAK),
        (CONFIG, ""),
        ("build.sbt", "name := 1"),
        ("ci.toml", "fail-on = \"note\""),
    ];
    let scratch = Scratch::with(&files);
    for (file, text) in files {
        scratch.run(&["--write-baseline", file, "A.scala"]).exits(2).says("not written, as it is a");
        assert_eq!(scratch.text(file), text);
    }
    // One that a merge has left with conflict marks is the usual reason to write it again.
    scratch.write("base.json", "<<<<<<< HEAD");
    scratch.run(&["--write-baseline", "base.json"]).exits(0);
}

#[test]
fn pruning_keeps_the_entries_of_files_that_are_only_out_of_sight() {
    let scratch = baselined();
    scratch.write("other/B.scala", CLEAN);
    scratch.git(&["init", "--quiet"]);
    scratch.git(&["add", "--all"]);
    scratch.git(&["commit", "--quiet", "--message", "Work"]);
    scratch.git(&["sparse-checkout", "set", "other"]);
    assert!(!scratch.path("src/A.scala").exists());
    scratch.run(&["--prune-baseline"]).exits(0).says("Dropped 0 stale entries");

    let two = Scratch::bare();
    for (file, text) in [("a/.git", ""), ("a/A.scala", LEAK), ("b/.git", ""), ("b/B.scala", LEAK)] {
        two.write(file, text);
    }
    two.run(&["--write-baseline", "both.json"]).exits(0);
    two.run(&["--baseline", "both.json", "--prune-baseline", "a"]).exits(0).says("Dropped 0 stale entries");
}
