//! Which files are checked, under which root, and what happens to those that cannot be.

use crate::common::*;

#[test]
fn folders_are_walked_in_order_for_scala_and_scripts() {
    let names =
        ["b/Z.scala", "b.scala", "a/y.sc", "a/X.SCALA", "a/Other.java", ".metals/H.scala", "target/G.scala"];
    let scratch = Scratch::with(&names.map(|name| (name, LEAK)));
    scratch.write(".gitignore", "target/\n");
    assert_eq!(
        scratch.found(&[]),
        ["a/X.SCALA:5 leak", "a/y.sc:5 leak", "b.scala:5 leak", "b/Z.scala:5 leak"]
    );
}

#[test]
fn what_is_named_is_checked_though_ignored() {
    let scratch =
        Scratch::with(&[("target/G.scala", LEAK), (".hidden/H.scala", LEAK), (".gitignore", "target/\n")]);
    assert_eq!(scratch.found(&["target/G.scala"]), ["target/G.scala:5 leak"]);
    assert_eq!(scratch.found(&["target", ".hidden"]), [".hidden/H.scala:5 leak", "target/G.scala:5 leak"]);
}

#[test]
fn gitignore_holds_without_a_repository() {
    let scratch = Scratch::bare();
    scratch.write(".gitignore", "out\r\n");
    scratch.write("out/G.scala", LEAK);
    scratch.write("A.scala", LEAK);
    assert_eq!(scratch.found(&[]), ["A.scala:5 leak"]);
}

#[test]
fn a_file_named_twice_is_reported_once() {
    let scratch = Scratch::with(&[("src/A.scala", LEAK), ("src/B.scala", CLEAN)]);
    let absolute = scratch.path("src/A.scala");
    let paths =
        ["src/A.scala", "./src/../src/A.scala", absolute.to_str().unwrap(), "src", ".", "src/B.scala"];
    let run = scratch.run(&[&["--format", "json"], &paths[..]].concat());
    assert_eq!(run.found(), ["src/A.scala:5 leak"]);
    assert_eq!(run.json()["summary"]["files"], 2);
}

#[test]
fn paths_are_shown_from_the_working_folder() {
    let scratch = Scratch::with(&[("a/A.scala", LEAK), ("b/B.scala", LEAK)]);
    assert_eq!(
        scratch.run_in("a", &["--format", "json", ".."]).found(),
        ["../b/B.scala:5 leak", "A.scala:5 leak"]
    );
    assert_eq!(scratch.run_in("a", &["--format", "json", "../b/B.scala"]).found(), ["../b/B.scala:5 leak"]);
}

#[test]
fn findings_do_not_depend_on_which_files_are_named() {
    let scratch = Scratch::with(&[("app/Caller.scala", CALLER)]);
    assert_eq!(scratch.found(&["app/Caller.scala"]), ["app/Caller.scala:6 leak"]);
    scratch.write("lib/Cleanup.scala", HELPER);
    for args in [&["."][..], &["app"], &["app/Caller.scala"], &["--exclude", "lib"]] {
        assert_eq!(scratch.found(args), NONE, "{args:?}");
    }
    assert_eq!(
        scratch.feed(&["--format", "json", "--stdin-filename", "app/New.scala", "-"], CALLER).found(),
        NONE
    );

    // An ignored helper is none, even when it is named.
    scratch.write(".gitignore", "lib\n");
    assert_eq!(scratch.found(&["app", "lib", "lib/Cleanup.scala"]), ["app/Caller.scala:6 leak"]);
}

#[test]
fn a_project_inside_another_has_its_own_root() {
    let scratch = Scratch::with(&[
        ("Cleanup.scala", HELPER),
        ("Outer.scala", LEAK),
        ("own/broadcast-lint.toml", "[rules]\nleak = \"off\"\n"),
        ("own/Job.scala", LEAK),
        ("module/.git", "gitdir: ../.git/modules/module\n"),
        ("module/Caller.scala", CALLER),
    ]);
    let expected = ["Outer.scala:5 leak", "module/Caller.scala:6 leak"];
    assert_eq!(scratch.found(&[]), expected);
    assert_eq!(scratch.found(&["own/Job.scala", "module/Caller.scala", "Outer.scala"]), expected);
    scratch.run(&[]).says("Checked 4 files");

    // A configuration above outranks the submodule's `.git`.
    scratch.write(CONFIG, "");
    assert_eq!(scratch.found(&[]), ["Outer.scala:5 leak"]);
    assert_eq!(scratch.found(&["module/Caller.scala"]), NONE);
}

#[test]
fn a_nested_configuration_changes_settings_and_not_helpers() {
    for marker in [".git/HEAD", CONFIG] {
        let scratch = Scratch::bare();
        for (file, text) in [(marker, ""), ("lib/Cleanup.scala", HELPER), ("app/Caller.scala", CALLER)] {
            scratch.write(file, text);
        }
        scratch.write("app/broadcast-lint.toml", "exclude = [\"/Job.scala\"]\n[calls]\neager = [\"send\"]");
        scratch.write("app/Job.scala", LEAK);
        for args in [&["."][..], &["app"], &["app/Caller.scala"]] {
            assert_eq!(scratch.found(args), NONE, "{marker}: {args:?}");
        }
        scratch.run(&[]).says("Checked 2 files");
    }
}

#[test]
fn an_ignored_project_has_its_own_helpers() {
    let files =
        [("out/broadcast-lint.toml", ""), ("out/Caller.scala", CALLER), ("out/Cleanup.scala", HELPER)];
    let scratch = Scratch::with(&files);
    scratch.write(".gitignore", "out\n");
    scratch.run(&["out"]).exits(0).says("Checked 2 files");
    assert_eq!(scratch.found(&["out/Caller.scala"]), NONE);
}

/// A caller and its helper in two folders, with no repository.
fn unpacked() -> Scratch {
    let scratch = Scratch::bare();
    scratch.write("jobs/Caller.scala", CALLER);
    scratch.write("util/Cleanup.scala", HELPER);
    scratch
}

#[test]
fn without_a_repository_named_paths_see_each_other_and_nothing_between() {
    let scratch = unpacked();
    scratch.write("other/Job.scala", LEAK);
    for args in [["jobs", "util"], ["util/Cleanup.scala", "jobs/Caller.scala"], ["jobs/Caller.scala", "util"]]
    {
        scratch.run(&args).exits(0).says("Checked 2 files");
    }
    scratch.feed(&["--stdin-filename", "new/Caller.scala", "-", "util"], CALLER).exits(0);
    assert_eq!(scratch.found(&["jobs", "other"]), ["jobs/Caller.scala:6 leak", "other/Job.scala:5 leak"]);
    scratch.feed(&["-", "jobs"], CLEAN).exits(1);

    // A helper that is reached twice is still defined once.
    assert_eq!(scratch.found(&[".", "util", "jobs/Caller.scala"]), ["other/Job.scala:5 leak"]);
    // Two builds with none above them see each other too.
    scratch.write("jobs/pom.xml", "");
    scratch.write("util/pom.xml", "");
    assert_eq!(scratch.found(&["jobs", "util"]), NONE);
}

#[test]
fn an_ignored_folder_keeps_its_own_helpers_beside_another_named_path() {
    let scratch = unpacked();
    scratch.write(".gitignore", "out\n");
    scratch.write("out/Caller.scala", CALLER);
    scratch.write("out/Cleanup.scala", HELPER);
    scratch.run(&[".", "out"]).exits(0).says("Checked 4 files");
}

#[test]
fn without_a_repository_the_outermost_build_file_marks_the_root() {
    for build in ["build.sbt", "project/build.properties", "pom.xml", "settings.gradle.kts", "build.mill"] {
        let scratch = unpacked();
        scratch.write(build, "");
        scratch.write(format!("jobs/{build}"), "");
        scratch.run(&["jobs"]).exits(0).says("Checked 1 file");
        scratch.run_in("jobs", &["Caller.scala"]).exits(0);
        scratch.feed(&["--stdin-filename", "jobs/New.scala", "-"], CALLER).exits(0);
        // As in a repository, a module's configuration changes its settings and not its helpers.
        scratch.write("jobs/broadcast-lint.toml", "");
        scratch.run(&["jobs"]).exits(0);
    }
}

#[cfg(unix)]
#[test]
fn the_home_folder_is_walked_only_if_it_is_named() {
    let scratch = unpacked();
    scratch.write("build.sbt", "");
    scratch.write("Try.scala", CALLER);
    let run = |args: &[&str]| Run::of(scratch.command(PROGRAM).env("HOME", scratch.path("")).args(args), b"");
    run(&["jobs"]).exits(1);
    run(&["Try.scala"]).exits(1);
    run(&["Try.scala", "util"]).exits(0).says("Checked 2 files");
    run(&["."]).exits(0).says("Checked 3 files");
    scratch.write("Cleanup.scala", HELPER);
    run(&["Try.scala"]).exits(0);

    // Naming a file in it takes nothing from a folder above it that is named too.
    scratch.write("jobs/deep/Job.scala", LEAK);
    let mut command = scratch.command(PROGRAM);
    command.env("HOME", scratch.path("jobs")).args([".", "jobs/Caller.scala"]);
    Run::of(&mut command, b"").prints("jobs/deep/Job.scala");
}

#[test]
fn a_baseline_of_one_folder_holds_when_the_root_grows() {
    let scratch = unpacked();
    scratch.write("jobs/Caller.scala", LEAK);
    scratch.run(&["--write-baseline", "jobs/base.json", "jobs"]).exits(0);
    let stored = scratch.text("jobs/base.json");
    assert!(stored.contains(r#""path":"Caller.scala""#) && stored.contains(r#""rule":"leak""#), "{stored}");
    assert_eq!(scratch.found(&["jobs", "util"]), ["jobs/Caller.scala:5 leak"]);
    assert_eq!(scratch.found(&["--baseline", "jobs/base.json", "jobs", "util"]), NONE);
    scratch.write("build.sbt", "");
    scratch.run(&["--baseline", "jobs/base.json", "--prune-baseline", "jobs"]).exits(0).says("Dropped 0");
}

#[test]
fn standard_input_wins_over_the_file() {
    let scratch = Scratch::with(&[("src/A.scala", CLEAN)]);
    scratch.feed(&["--format", "short", "-"], LEAK).exits(1).prints("<stdin>:5:17: error: ");
    let named = scratch.feed(&["--format", "json", "--stdin-filename", "src/A.scala", "-", "src"], LEAK);
    assert_eq!(named.found(), ["src/A.scala:5 leak"]);
    assert_eq!(named.json()["summary"]["files"], 1);
}

#[test]
fn a_missing_path_is_named_and_the_rest_is_checked() {
    let scratch = Scratch::with(&[("A.scala", LEAK)]);
    let run = scratch.run(&["--format", "json", "Gone.scala", "A.scala"]).exits(2);
    assert_eq!(run.says("error: Gone.scala: cannot be read").says("incomplete").found(), ["A.scala:5 leak"]);
}

#[test]
fn no_scala_file_gives_a_warning_and_an_empty_report() {
    let scratch = Scratch::with(&[("Job.java", LEAK)]);
    assert_eq!(scratch.run(&["--format", "json"]).exits(0).says("warning: no Scala files").found(), NONE);
    scratch.run(&["Job.java"]).exits(0).says("warning: Job.java: skipped");
}

#[test]
fn sources_are_read_as_people_save_them() {
    let scratch = Scratch::with(&[]);
    let commented = |comment: &[u8]| [b"/* ", comment, b" */ ", LEAK.as_bytes()].concat();
    let legacy = [("Latin-1", commented(b"caf\xe9")), ("GBK", commented(b"\xb9\xe3\xb2\xa5"))];
    for (form, bytes) in as_saved(LEAK).into_iter().chain(legacy) {
        scratch.write("A.scala", &bytes);
        assert_eq!(scratch.found(&[]), ["A.scala:5 leak"], "{form}");
        assert_eq!(scratch.feed(&["--format", "json", "-"], &bytes).found(), ["<stdin>:5 leak"], "{form}");
    }
}

#[test]
fn files_that_cannot_be_analysed_are_not_called_clean() {
    let scratch = Scratch::with(&[("Job.scala", LEAK)]);
    scratch.write("Class.scala", b"\xca\xfe\xba\xbe\0\0\0\x34 sc.broadcast(x) \xff");
    scratch.write("NoMark.scala", &utf16(LEAK, u16::to_le_bytes)[2..]);
    scratch.write("OldMac.scala", LEAK.replace('\n', "\r"));
    scratch.write("StrayNul.scala", format!("{LEAK}// \0\n"));
    std::fs::File::create(scratch.path("Huge.scala")).unwrap().set_len((16 << 20) + 1).unwrap();
    let expected = [
        "Class.scala:1 not-analysed",
        "Huge.scala:1 not-analysed",
        "Job.scala:5 leak",
        "NoMark.scala:1 not-analysed",
        "OldMac.scala:1 not-analysed",
        "StrayNul.scala:5 leak",
    ];
    assert_eq!(scratch.found(&[]), expected);
    scratch.run(&["Huge.scala"]).exits(1).prints("larger than 16 MiB");
    scratch.run(&["NoMark.scala"]).exits(1).prints("UTF-16 without a byte order mark");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn link_loops_and_pipes_do_not_hang_the_run() {
        let scratch = Scratch::with(&[("src/Job.scala", LEAK)]);
        symlink("..", scratch.path("src/up")).unwrap();
        assert_eq!(scratch.found(&[]), ["src/Job.scala:5 leak"]);

        symlink("Loop.scala", scratch.path("Loop.scala")).unwrap();
        assert!(scratch.command("mkfifo").arg("Pipe.scala").status().unwrap().success());
        for paths in [&["."][..], &["Loop.scala", "Pipe.scala", "src"]] {
            let run = scratch.run(&[&["--format", "json"], paths].concat()).exits(2);
            let run = run
                .says("Loop.scala: cannot be read")
                .says("Pipe.scala: cannot be read: it is not a regular");
            assert_eq!(run.found(), ["src/Job.scala:5 leak"]);
        }
        // They are no concern of a run that does not ask for them.
        scratch.run(&["src"]).exits(1);
        scratch.run(&["--exclude", "/*.scala"]).exits(1);
    }

    #[test]
    fn a_linked_file_counts_once() {
        let scratch =
            Scratch::with(&[("b/Job.scala", LEAK), ("b/Cleanup.scala", HELPER), ("a/Caller.scala", CALLER)]);
        symlink("../b/Job.scala", scratch.path("a/Job.scala")).unwrap();
        symlink("../b/Cleanup.scala", scratch.path("a/Cleanup.scala")).unwrap();
        assert_eq!(scratch.found(&[]), ["b/Job.scala:5 leak"]);
        assert_eq!(scratch.found(&["a"]), ["a/Job.scala:5 leak"]);
        assert_eq!(scratch.found(&["a/Job.scala", "b/Job.scala"]), ["a/Job.scala:5 leak"]);
    }
}
