//! The configuration and suppression comments.

use crate::common::*;

const CALL: &str = "    val table = sc.broadcast(Set(1, 2))\n";

#[test]
fn levels_and_fail_on_come_from_the_configuration() {
    let scratch = Scratch::with(&[("E.scala", LEAK), ("W.scala", WARNING), ("N.scala", NOTE)]);
    let config = "fail-on = \"Error\"\n\n[rules]\nLEAK = \"off\"\nlazy-escape = \"Warning\"\n";
    for (form, bytes) in as_saved(config) {
        scratch.write(CONFIG, bytes);
        let run = scratch.run(&["--format", "short"]).exits(0).prints("N.scala:5:17: warning: ");
        assert_eq!(run.out.lines().count(), 2, "{form}");
    }
    scratch.run(&["--fail-on", "warning"]).exits(1);
    scratch.write("other.toml", "");
    scratch.run(&["--config", "other.toml", "E.scala"]).exits(1);
}

#[test]
fn calls_describe_methods_without_source() {
    let scratch = Scratch::with(&[("Caller.scala", CALLER)]);
    assert_eq!(scratch.found(&[]), ["Caller.scala:6 leak"]);
    scratch.write(CONFIG, "[calls]\nreleases = [\"dispose\"]\n");
    assert_eq!(scratch.found(&[]), NONE);
}

#[test]
fn excludes_hold_for_named_files_only_when_forced() {
    let scratch = Scratch::with(&[("gen/a/G.scala", LEAK), ("src/gen/S.scala", LEAK)]);
    for glob in ["gen/**", "./gen", "/gen/", "G.scala", "**/a/*.scala"] {
        scratch.write(CONFIG, format!("exclude = [\"{glob}\"]\n"));
        assert_eq!(scratch.found(&[]), ["src/gen/S.scala:5 leak"], "{glob}");
        assert_eq!(
            scratch.run_in("src", &["--format", "json", ".."]).found(),
            ["gen/S.scala:5 leak"],
            "{glob}"
        );
        assert_eq!(scratch.found(&["gen/a/G.scala"]), ["gen/a/G.scala:5 leak"], "{glob}");
        assert_eq!(scratch.found(&["--force-exclude", "gen/a/G.scala"]), NONE, "{glob}");
    }
    assert_eq!(scratch.found(&["--exclude", "src"]), NONE);
    assert_eq!(scratch.run_in("gen", &["--format", "json", "--exclude", "S.scala", "../src"]).found(), NONE);
    scratch.write("ci/lint.toml", "exclude = [\"../src\"]\n");
    assert_eq!(scratch.found(&["--config", "ci/lint.toml"]), ["gen/a/G.scala:5 leak"]);
}

#[test]
fn a_bad_configuration_gets_its_line_and_cause() {
    let scratch = Scratch::with(&[("A.scala", LEAK)]);
    let cases = [
        ("\nexlude = []", "2: unknown key `exlude`; the nearest is `exclude`"),
        ("fail_on = \"note\"", "1: unknown key `fail_on`; the nearest is `fail-on`"),
        (
            "[rules]\nleak-on-exeption = \"off\"",
            "2: unknown rule `leak-on-exeption`; the nearest is `leak-on-exception`",
        ),
        (
            "[rules]\nleak = \"warn\"",
            "2: `leak` must be \"error\", \"warning\", \"note\" or \"off\", not \"warn\"",
        ),
        ("[rules]\nleak = false", "2: `leak` must be"),
        ("[rules]\nleak = \"off\"\nLeak = \"note\"", "`leak` is set twice"),
        ("[rules]\nexclude = []", "2: `exclude` belongs at the top of the file"),
        ("[calls]\nrelease = []", "2: unknown key `release`; the nearest is `releases`"),
        ("[calls]\neager = [\"Db.save\"]", "2: `Db.save` is not a method's name"),
        ("[calls]\neager = [\"a\"]\nlazy = [\"a\"]", "3: `a` cannot be both eager and lazy"),
        ("exclude = \"gen\"", "1: `exclude` must be a list of strings"),
        ("exclude = [\n\"gen\",\n\"[a\",\n]", "3: error parsing glob '[a'"),
        ("exclude = ['gen\\**']", "1: write `/` between folders"),
        ("\n\nfail-on = note", "3: "),
    ];
    for (config, cause) in cases {
        scratch.write(CONFIG, config);
        let run = scratch.run(&["--format", "json"]).exits(2).says("error: broadcast-lint.toml:").says(cause);
        assert_eq!(run.out, "", "an empty report would look clean");
    }
    scratch.run(&["--config", "gone.toml"]).exits(2).says("gone.toml: cannot be read");
}

#[test]
fn a_bad_configuration_does_not_stop_other_projects() {
    let scratch =
        Scratch::with(&[("a/A.scala", LEAK), ("b/B.scala", LEAK), ("b/broadcast-lint.toml", "oops")]);
    let run = scratch.run(&["--format", "json"]).exits(2).says("b/broadcast-lint.toml:1: ");
    assert_eq!(run.found(), ["a/A.scala:5 leak"]);
}

fn found_with(call: &str) -> Vec<String> {
    Scratch::with(&[("A.scala", &LEAK.replace(CALL, &call.replace("CALL", CALL.trim())))]).found(&[])
}

#[test]
fn a_comment_suppresses_its_line_or_the_next() {
    for call in [
        "CALL // broadcast-lint: ignore[leak] freed with the session\n",
        "// broadcast-lint: ignore[leak]\nCALL\n",
        "\t//Broadcast-Lint : IGNORE [ Leak , ]\r\nCALL\r\n",
        "CALL /* broadcast-lint: ignore[leak] */\n",
        "CALL // scalastyle:ignore // broadcast-lint: ignore[leak]\n",
        "CALL\n\n// broadcast-lint: ignore-file[leak]\n",
        "// broadcast-lint: ignore[leak]\n// broadcast-lint: ignore[lazy-escape, unused-suppression]\nCALL\n",
    ] {
        assert_eq!(found_with(call), NONE, "{call}");
    }
}

#[test]
fn a_comment_suppresses_all_of_the_statement_that_it_stands_above_or_ends() {
    for call in [
        "IGNORE\nval table =\n  sc\n    .broadcast(Set(1, 2))\n",
        "IGNORE the reason\n// runs on\n/** and\n  * on */\nval table =\n  sc.broadcast(Set(1, 2))\n",
        "val table = sc.broadcast(\n  Set(1, 2)\n); IGNORE\n",
        "val table =\n  IGNORE\n  sc\n    .broadcast(Set(1, 2))\n",
        "@unchecked\nIGNORE\nval table =\n  sc.broadcast(Set(1, 2))\n",
        "/* broadcast-lint: ignore[leak] */ val table =\n  sc.broadcast(Set(1, 2))\n",
    ] {
        assert_eq!(found_with(&call.replace("IGNORE", "// broadcast-lint: ignore[leak]")), NONE, "{call}");
    }
    let above_class = LEAK.replace("object ", "// broadcast-lint: ignore[leak]\nobject ");
    assert_eq!(Scratch::with(&[("A.scala", &above_class)]).found(&[]), NONE);
}

#[test]
fn a_comment_suppresses_no_other_statement() {
    let other = "val other = sc.broadcast(1)";
    assert_eq!(found_with(&format!("// broadcast-lint: ignore[leak]\n{other}\nCALL\n")), ["A.scala:7 leak"]);
    assert_eq!(
        found_with("// broadcast-lint: ignore[leak]\n\nCALL\n"),
        ["A.scala:5 unused-suppression", "A.scala:7 leak"]
    );
    // Without braces, the method starts and ends where its first and last statements do.
    let body =
        "    // broadcast-lint: ignore[leak]\n    val a = sc.broadcast(1)\n    val b = sc.broadcast(2)\n";
    let last = "    println(sc.broadcast(3).value) // broadcast-lint: ignore[leak]\n";
    let braceless = format!("object A:\n  def run(sc: org.apache.spark.SparkContext): Unit =\n{body}{last}");
    assert_eq!(Scratch::with(&[("A.scala", &braceless)]).found(&[]), ["A.scala:5 leak"]);
}

#[test]
fn a_suppression_that_does_nothing_is_reported() {
    let both = ["A.scala:5 leak", "A.scala:5 unused-suppression"];
    assert_eq!(found_with("CALL // broadcast-lint: ignore[lazy-escape]\n"), both);
    assert_eq!(found_with("CALL // broadcast-lint: ignore\n"), both);
    assert_eq!(found_with("CALL // broadcast-lint ignore[]\n"), both);
    assert_eq!(found_with("CALL // broadcast-lint: ignore[leak, double-destroy]\n"), both[1..]);
    let out_of_reach = ["A.scala:5 unused-suppression", "A.scala:6 leak"];
    assert_eq!(found_with("val n = 1 // broadcast-lint: ignore[leak]\nCALL\n"), out_of_reach);
    assert_eq!(found_with("CALL; val s = \"// broadcast-lint: ignore[leak]\"\n"), both[..1]);

    let scratch = Scratch::with(&[("A.scala", "// BROADCAST-LINT: ignore[laek]\nobject A\n")]);
    scratch.run(&[]).exits(0).prints("A.scala:1:1: note: unknown rule `laek`; the nearest is `leak`");
}

#[test]
fn switching_a_rule_off_leaves_its_suppressions_in_use() {
    let source = format!("// broadcast-lint: ignore-file[leak]\n{LEAK}");
    assert_eq!(Scratch::with(&[("A.scala", &source), (CONFIG, "rules.leak = \"off\"")]).found(&[]), NONE);
}
