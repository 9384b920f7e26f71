//! `--since`, with real git repositories.

use crate::common::*;

const BROKEN_HELPER: &str =
    "object Cleanup {\n  def dispose(b: org.apache.spark.broadcast.Broadcast[_]): Unit = ()\n}\n";

fn commit(scratch: &Scratch) {
    scratch.git(&["add", "--all"]);
    scratch.git(&["commit", "--quiet", "--allow-empty", "--message", "Work"]);
}

/// A repository whose `main` has these files, on a new branch.
fn branched(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    scratch.git(&["init", "--quiet", "--initial-branch", "main"]);
    commit(&scratch);
    scratch.git(&["switch", "--quiet", "--create", "topic"]);
    scratch
}

#[test]
fn only_what_the_merge_base_lacks_is_reported() {
    let scratch = branched(&[("Old.scala", LEAK)]);
    scratch.run(&["--since", "main"]).exits(0).says("no new findings (1 not new)");
    scratch.write("Old.scala", format!("// moved down\r\n{LEAK}"));
    scratch.write("é dir/New.scala", WARNING);
    assert_eq!(scratch.found(&["--since", "main"]), ["é dir/New.scala:5 leak-on-exception"]);
    commit(&scratch);
    assert_eq!(scratch.found(&["--since", "HEAD"]), NONE);

    // What `main` has mended since the branch began is still not the branch's doing.
    scratch.git(&["switch", "--quiet", "main"]);
    scratch.write("Old.scala", CLEAN);
    commit(&scratch);
    scratch.git(&["switch", "--quiet", "topic"]);
    assert_eq!(scratch.found(&["--since", "main"]), ["é dir/New.scala:5 leak-on-exception"]);
}

#[test]
fn a_changed_or_deleted_helper_shows_in_its_untouched_caller() {
    let scratch = branched(&[
        ("app/Caller.scala", CALLER),
        ("lib/Cleanup.scala", HELPER),
        ("lib/broadcast-lint.toml", ""),
    ]);
    scratch.write("lib/Cleanup.scala", BROKEN_HELPER);
    assert_eq!(scratch.found(&["--since", "HEAD"]), ["app/Caller.scala:6 leak"]);
    let from_below = scratch.run_in("lib", &["--since", "HEAD", "--format", "json"]);
    assert_eq!(from_below.found(), ["../app/Caller.scala:6 leak"]);
    scratch.git(&["rm", "--quiet", "--force", "lib/Cleanup.scala"]);
    assert_eq!(scratch.found(&["--since", "HEAD"]), ["app/Caller.scala:6 leak"]);
}

#[test]
fn a_new_loop_around_an_old_escape_is_new() {
    let scratch = branched(&[("Lazy.scala", NOTE)]);
    let stream = "object Stream {\n  def go(sc: org.apache.spark.SparkContext): Unit = while (true) Lazy.run(sc).count()\n}\n";
    scratch.write("Stream.scala", stream);
    assert_eq!(scratch.found(&["--since", "HEAD"]), ["Lazy.scala:5 repeated-escape"]);
}

#[test]
fn a_moved_file_keeps_its_past_and_a_copy_has_none() {
    let scratch = branched(&[("A.scala", LEAK), ("to/notes", "")]);
    scratch.git(&["mv", "A.scala", "to/B.scala"]);
    assert_eq!(scratch.found(&["--since", "HEAD"]), NONE);
    commit(&scratch);
    scratch.write("Copy.scala", LEAK);
    assert_eq!(scratch.found(&["--since", "main"]), ["Copy.scala:5 leak"]);
}

#[test]
fn a_finding_that_was_suppressed_is_new_without_its_comment() {
    let scratch = branched(&[("A.scala", &format!("{LEAK}// broadcast-lint: ignore-file[leak]\n"))]);
    scratch.write("A.scala", LEAK);
    assert_eq!(scratch.found(&["--since", "HEAD"]), ["A.scala:5 leak"]);
}

#[test]
fn a_finding_in_both_the_past_and_the_baseline_hides_no_second_one() {
    let scratch = branched(&[("A.scala", LEAK)]);
    scratch.run(&["--write-baseline", "base.json"]).exits(0);
    let second = "    if (sc.isLocal) {\n      val table = sc.broadcast(7)\n      println(table.value)\n    }\n    val table";
    scratch.write("A.scala", LEAK.replace("    val table", second));
    assert_eq!(scratch.found(&["--since", "HEAD", "--baseline", "base.json"]), ["A.scala:6 leak"]);
}

#[test]
fn only_new_findings_are_fixed() {
    let scratch = branched(&[("A.scala", LEAK)]);
    scratch.write("A.scala", format!("{LEAK}{WARNING}"));
    scratch.run(&["--since", "HEAD", "--fix"]).exits(0).says("fixed 1 file");
    assert_eq!(scratch.found(&[]), ["A.scala:5 leak"]);
}

#[test]
fn before_the_first_commit_all_is_new() {
    let scratch = Scratch::with(&[("A.scala", LEAK)]);
    scratch.git(&["init", "--quiet"]);
    assert_eq!(scratch.found(&["--since", "HEAD"]), ["A.scala:5 leak"]);
}

#[test]
fn a_submodule_is_compared_with_the_commit_that_was_recorded_for_it() {
    let (scratch, library) = (branched(&[]), branched(&[("Old.scala", LEAK)]));
    scratch.git(&["submodule", "--quiet", "add", library.path("").to_str().unwrap(), "lib"]);
    commit(&scratch);
    scratch.write("lib/New.scala", WARNING);
    assert_eq!(scratch.found(&["--since", "topic"]), ["lib/New.scala:5 leak-on-exception"]);
}

#[test]
fn a_missing_past_says_what_to_fetch() {
    let (origin, clone) = (branched(&[("A.scala", LEAK)]), Scratch::bare());
    commit(&origin);
    let address = url::Url::from_file_path(origin.path("")).unwrap();
    clone.git(&["clone", "--quiet", "--depth", "1", address.as_str(), "."]);
    assert_eq!(clone.found(&["--since", "HEAD"]), NONE);

    let run = clone.run(&["--since", "origin/main", "--format", "json"]).exits(2);
    assert_eq!(run.says("git fetch origin main:refs/remotes/origin/main").out, "", "it would look clean");
    clone.git(&["fetch", "--quiet", "--depth", "1", "origin", "main:refs/remotes/origin/main"]);
    clone.run(&["--since", "main"]).exits(2).says("write `origin/main`");
    clone.run(&["--since", "origin/main"]).exits(2).says("no merge base").says("git fetch --unshallow");
    clone.git(&["fetch", "--quiet", "--unshallow"]);
    assert_eq!(clone.found(&["--since", "origin/main"]), NONE);

    clone.run(&["--since=--help"]).exits(2).says("has no `--help`");
    Scratch::bare().run(&["--since", "HEAD"]).exits(2).says("not in a git repository");
}

#[test]
fn a_submodule_that_the_branch_adds_is_all_new() {
    let (scratch, library) = (branched(&[]), branched(&[("Old.scala", LEAK)]));
    scratch.git(&["submodule", "--quiet", "add", library.path("").to_str().unwrap(), "lib"]);
    commit(&scratch);
    assert_eq!(scratch.found(&["--since", "main"]), ["lib/Old.scala:5 leak"]);
}

#[test]
fn during_a_merge_the_other_branchs_findings_are_not_new() {
    let scratch = branched(&[]);
    scratch.write("Ours.scala", WARNING);
    commit(&scratch);
    scratch.git(&["switch", "--quiet", "main"]);
    scratch.write("Theirs.scala", LEAK);
    commit(&scratch);
    scratch.git(&["switch", "--quiet", "topic"]);
    scratch.git(&["merge", "--quiet", "--no-commit", "main"]);
    assert_eq!(scratch.found(&["--since", "HEAD"]), NONE);
    assert_eq!(scratch.found(&["--since", "main"]), ["Ours.scala:5 leak-on-exception"]);
}

#[test]
fn an_ignored_file_was_no_helper_in_the_past_either() {
    let scratch = branched(&[("Caller.scala", CALLER), ("Cleanup.scala", HELPER)]);
    scratch.write(".gitignore", "Cleanup.scala");
    commit(&scratch);
    scratch.write("Cleanup.scala", format!("{HELPER}\n"));
    assert_eq!(scratch.found(&["--since", "HEAD"]), NONE);
}

#[test]
fn only_a_new_cache_is_reported() {
    let scratch = branched(&[("Old.scala", CACHE)]);
    scratch.write("New.scala", CACHE.replace("Job", "Report"));
    assert_eq!(scratch.found(&["--caches", "--since", "main"]), ["New.scala:3 cache-leak"]);
}

#[test]
fn no_setting_for_pathspecs_hides_a_change() {
    let scratch = branched(&[("src/A.scala", CLEAN)]);
    scratch.write("src/A.scala", LEAK);
    for kind in ["GLOB", "NOGLOB", "ICASE", "LITERAL"] {
        let mut command = scratch.command(PROGRAM);
        command.env(format!("GIT_{kind}_PATHSPECS"), "1").args(["--since", "HEAD", "--format", "json"]);
        assert_eq!(Run::of(&mut command, b"").found(), ["src/A.scala:5 leak"], "{kind}");
    }
}

#[test]
fn a_change_counts_though_git_was_told_not_to_look_for_it() {
    for marks in
        [&["--assume-unchanged"][..], &["--skip-worktree"], &["--assume-unchanged", "--skip-worktree"]]
    {
        let files = [
            ("a b/A.scala", CLEAN),
            ("Caller.scala", CALLER),
            ("Cleanup.scala", HELPER),
            ("Old.scala", WARNING),
        ];
        let scratch = branched(&files);
        for mark in marks {
            scratch.git(&[&["update-index", mark][..], &files.map(|(name, _)| name)].concat());
        }
        assert_eq!(scratch.found(&["--since", "HEAD"]), NONE, "{marks:?}");
        scratch.write("a b/A.scala", LEAK);
        std::fs::remove_file(scratch.path("Cleanup.scala")).unwrap();
        assert_eq!(
            scratch.found(&["--since", "HEAD"]),
            ["Caller.scala:6 leak", "a b/A.scala:5 leak"],
            "{marks:?}"
        );
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_no_change() {
    let scratch = branched(&[("app/Caller.scala", CALLER), ("lib/Cleanup.scala", HELPER)]);
    scratch.git(&["sparse-checkout", "set", "app"]);
    scratch.run(&["--since", "HEAD"]).exits(0).says("(1 not new)");
}
