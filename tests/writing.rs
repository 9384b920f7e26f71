//! `--fix` and `--diff`: which fixes are applied, and that no byte of the user's is lost.

use crate::common::*;

fn fixed(source: &str) -> String {
    let fixed = Scratch::bare().feed(&["--fix", "-"], source).exits(0).out;
    assert!(fixed.contains("table.destroy()"), "{fixed}");
    fixed
}

#[test]
fn fix_reports_what_is_left_and_a_second_changes_nothing() {
    let scratch = Scratch::with(&[("A.scala", LEAK), ("N.scala", NOTE)]);
    let run = scratch.run(&["--fix", "--format", "json"]).exits(0).says("fixed 1 file: 1 note left");
    assert_eq!(run.found(), ["N.scala:5 lazy-escape"]);
    assert_eq!([scratch.text("A.scala"), scratch.text("N.scala")], [&fixed(LEAK), NOTE]);
    assert!(!scratch.run(&["--fix"]).exits(0).err.contains("fixed"));
    assert_eq!(scratch.run(&["--diff"]).exits(0).out, "");
}

#[test]
fn the_summary_says_what_was_fixed() {
    Scratch::with(&[("B.scala", LEAK)]).run(&["--fix"]).says("fixed 1 file: no findings left.");
}

#[test]
fn fixes_that_overlap_too_deeply_to_be_checked_are_not_offered_but_are_applied() {
    let open = |level| format!("val b{level} = sc.broadcast({level})\nrequire(n > 0)\nif (n > {level}) {{\n");
    let close = |level| format!("}}\nprintln(b{level}.value)\n");
    let body: String = (0..9).map(open).chain((0..9).rev().map(close)).collect();
    let filler = "// filler\n".repeat(20_000);
    let source = format!(
        "object A {{\ndef run(sc: org.apache.spark.SparkContext, n: Int): Unit = {{\n{body}}}\n}}\n{filler}"
    );
    let scratch = Scratch::with(&[("A.scala", &source)]);
    let report =
        scratch.run(&["--format", "json", "--min-severity", "error"]).says("Fixable: 6 with --fix.").json();
    assert_eq!(items(&report["diagnostics"]).len(), 9);
    for found in items(&report["diagnostics"]) {
        assert_eq!(found["fix"].is_null(), text(&found["help"]).contains("There is no fix"), "{found}");
    }
    scratch.run(&["--fix"]).exits(0);
    assert_eq!(scratch.text("A.scala").matches(".destroy()").count(), 9);
}

#[test]
fn a_magic_cell_of_a_notebook_is_not_fixed() {
    let cell = ["%scala", "def run(): Unit = {", "  val b = sc.broadcast(1)", "  println(b.value)", "}"];
    let cell: String = cell.iter().map(|line| format!("// MAGIC {line}\n")).collect();
    let source = format!("// Databricks notebook source\n{cell}");
    let scratch = Scratch::with(&[("A.scala", &source)]);
    assert!(!scratch.run(&[]).prints("[leak]").err.contains("Fixable"));
    scratch.run(&["--fix"]).exits(1);
    assert_eq!(scratch.text("A.scala"), source);
}

#[test]
fn standard_input_always_comes_back_whole() {
    let scratch = Scratch::with(&[("A.scala", CLEAN), (CONFIG, "exclude = [\"gen\"]")]);
    let fix =
        |name, source| scratch.feed(&["--fix", "--force-exclude", "--stdin-filename", name, "-"], source);
    assert_eq!(fix("A.scala", LEAK).out, fixed(LEAK));
    assert_eq!(scratch.text("A.scala"), CLEAN);
    assert_eq!(fix("A.scala", NOTE).says("1 note").out, NOTE);
    assert_eq!(fix("gen/G.scala", LEAK).exits(0).out, LEAK);
    let huge = "// filler\n".repeat(1_800_000);
    assert!(fix("A.scala", &huge).says("larger than 16 MiB").out == huge);
    scratch.write(CONFIG, "oops");
    assert_eq!(fix("A.scala", LEAK).exits(2).out, LEAK);
}

#[test]
fn unsafe_fixes_need_asking_for() {
    let source = fixed(LEAK).replace("destroy", "unpersist");
    let scratch = Scratch::with(&[("A.scala", &source)]);
    scratch.run(&["--verbose"]).prints("= unsafe fix: ");
    scratch.run(&["--fix"]).exits(0).says("1 with --fix --unsafe-fixes");
    assert_eq!(scratch.text("A.scala"), source);
    scratch.run(&["--fix", "--unsafe-fixes"]).exits(0);
    assert_eq!(scratch.text("A.scala"), fixed(LEAK));
}

#[test]
fn findings_that_are_not_reported_are_not_fixed() {
    // The function's name has a byte that is not UTF-8, and the baseline must know it during a fix too.
    let (head, tail) = LEAK.split_once("run").unwrap();
    let old = [head.as_bytes(), b"`caf\xe9`", tail.as_bytes()].concat();
    let suppressed = LEAK.replace("Job", "Quiet").replace("2))\n", "2)) // broadcast-lint: ignore[leak]\n");
    let scratch = Scratch::with(&[(CONFIG, "rules.leak-on-exception = \"off\"")]);
    scratch.write("A.scala", &old);
    scratch.run(&["--write-baseline", "base.json"]).says("1 finding");

    let untouched = [&old, suppressed.as_bytes(), WARNING.as_bytes()].concat();
    let new = LEAK.replace("Job", "New");
    scratch.write("A.scala", [&untouched, new.as_bytes()].concat());
    scratch.run(&["--fix", "--baseline", "base.json"]).exits(0);
    assert_eq!(scratch.bytes("A.scala"), [&untouched, fixed(&new).as_bytes()].concat());
}

/// Files before and after their fix, in each way that one is saved.
fn saved_pairs() -> Vec<(&'static str, Vec<u8>, Vec<u8>)> {
    let source = LEAK.replace("    sc.par", "    // WORD\n    sc.par").replace("Job {", "Job { // WORD");
    let after = fixed(&source);
    let with = |text: &str, word: &[u8]| text.split("WORD").map(str::as_bytes).collect::<Vec<_>>().join(word);
    let legacy = [("Latin-1", &b"caf\xe9 \xe8"[..]), ("GBK", b"\xb9\xe3\xb2\xa5\x81\x40")];
    let forms =
        as_saved(&source).into_iter().zip(as_saved(&after)).map(|((form, old), (_, new))| (form, old, new));
    forms.chain(legacy.map(|(form, word)| (form, with(&source, word), with(&after, word)))).collect()
}

#[test]
fn every_byte_outside_the_edits_is_kept() {
    let scratch = Scratch::with(&[]);
    for (form, old, new) in saved_pairs() {
        scratch.write("A.scala", old);
        scratch.run(&["--fix"]).exits(0);
        assert_eq!(scratch.bytes("A.scala"), new, "{form}");
    }
}

#[test]
fn a_file_whose_bytes_would_change_is_left_alone() {
    let scratch = Scratch::with(&[]);
    let lone_surrogate = [utf16(&format!("{LEAK}// "), u16::to_le_bytes), vec![0, 0xD8]].concat();
    scratch.write("A.scala", &lone_surrogate);
    scratch
        .run(&["--fix"])
        .exits(2)
        .says("A.scala: left unchanged: it has malformed text")
        .prints("error[leak]");
    assert_eq!(scratch.bytes("A.scala"), lone_surrogate);
}

#[test]
fn diff_prints_a_patch_and_changes_nothing() {
    let scratch = Scratch::with(&[("src/A.scala", LEAK)]);
    let run = scratch.run_in("src", &["--diff", "--fail-on", "never"]).exits(1).says("error[leak]");
    let header = "diff --git a/src/A.scala b/src/A.scala\n--- a/src/A.scala\n+++ b/src/A.scala\n@@ -";
    let body = run.out.strip_prefix(header).unwrap_or_else(|| panic!("{run:?}"));
    let side = |dropped: char| -> String {
        body.split_inclusive('\n')
            .skip(1)
            .filter(|line| !line.starts_with(dropped))
            .map(|line| &line[1..])
            .collect()
    };
    assert!(LEAK.ends_with(&side('+')) && fixed(LEAK).ends_with(&side('-')) && side('-').contains("destroy"));
    assert_eq!(scratch.text("src/A.scala"), LEAK);
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn the_mode_is_kept_and_a_link_is_written_through() {
        let scratch = Scratch::with(&[("real/A.scala", LEAK)]);
        fs::set_permissions(scratch.path("real/A.scala"), Permissions::from_mode(0o751)).unwrap();
        symlink("real/A.scala", scratch.path("Link.scala")).unwrap();
        scratch.run(&["--diff", "Link.scala"]).prints("--- a/real/A.scala\n");
        scratch.run(&["--fix", "Link.scala"]).exits(0);
        assert!(scratch.path("Link.scala").is_symlink());
        assert_eq!(scratch.text("real/A.scala"), fixed(LEAK));
        assert_eq!(scratch.path("real/A.scala").metadata().unwrap().permissions().mode() & 0o7777, 0o751);
    }

    #[test]
    fn a_read_only_file_is_left_and_the_others_are_fixed() {
        let scratch = Scratch::with(&[("A.scala", LEAK), ("B.scala", WARNING)]);
        fs::set_permissions(scratch.path("A.scala"), Permissions::from_mode(0o444)).unwrap();
        let run = scratch.run(&["--fix", "--format", "json"]).exits(2);
        assert_eq!(run.says("A.scala: left unchanged: the file is read-only").found(), ["A.scala:5 leak"]);
        assert_eq!([scratch.text("A.scala"), scratch.text("B.scala")], [LEAK, &fixed(WARNING)]);
    }

    #[test]
    fn a_run_that_failed_on_a_file_does_not_say_that_nothing_is_left() {
        let scratch = Scratch::with(&[("A.scala", LEAK)]);
        std::os::unix::fs::symlink("nowhere", scratch.path("B.scala")).unwrap();
        let run = scratch.run(&["--fix"]).exits(2).says("fixed 1 file. The run is incomplete");
        assert!(!run.err.contains("no findings"), "{run:?}");
    }

    #[test]
    fn an_interrupt_leaves_no_temporary_file() {
        use std::os::unix::process::ExitStatusExt;
        let scratch = Scratch::with(&[]);
        let drafts = || {
            let names = std::fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().file_name());
            names.filter(|name| name.to_string_lossy().ends_with(".tmp")).count()
        };
        // The signal may come too late, so the run is repeated until a few have been ended by it.
        let ended = (0..50).filter(|_| {
            (0..100).for_each(|copy| scratch.write(format!("A{copy}.scala"), LEAK));
            let mut command = scratch.command(PROGRAM);
            let mut child = command.arg("--fix").stderr(std::process::Stdio::null()).spawn().unwrap();
            while drafts() == 0 {
                if child.try_wait().unwrap().is_some() {
                    return false;
                }
            }
            scratch.command("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
            let is_ended = child.wait().unwrap().signal().is_some();
            assert_eq!(drafts(), 0);
            is_ended
        });
        assert_eq!(ended.take(3).count(), 3);
    }

    /// A limit on file size stops the write part-way: with a signal that kills, or else as a full disk does.
    #[test]
    fn a_write_that_stops_part_way_leaves_the_original() {
        let source = format!("{LEAK}{}", "// filler\n".repeat(1000));
        let scratch = Scratch::with(&[("src/A.scala", &source)]);
        let limited = |setup: &str| {
            let script = format!("{setup} ulimit -c 0; ulimit -f 2; exec \"$0\" --fix");
            Run::of(scratch.command("sh").args(["-c", &script, PROGRAM]), b"")
        };
        limited("trap '' XFSZ;").exits(2).says("src/A.scala: left unchanged: File too large");
        assert_eq!(fs::read_dir(scratch.path("src")).unwrap().count(), 1, "the draft is removed");
        assert_eq!(limited("").code, None, "killed by the signal");
        assert_eq!(scratch.text("src/A.scala"), source);
    }
}
