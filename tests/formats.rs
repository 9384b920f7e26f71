//! The output formats. `.ci/integrations` also gives them to their owners' validators.

use crate::common::*;
use serde_json::{Value, json};

const FORMATS: [&str; 7] = ["human", "short", "json", "sarif", "github", "gitlab", "checkstyle"];

fn siblings() -> String {
    let second = "    val other = sc.broadcast(3)\n    sc.parallelize(1 to other.value)";
    LEAK.replace("    sc.parallelize(1 to 9)", second)
}

/// Two leaks that are alike in all but position.
fn twins() -> String {
    let block = "    locally {\n      val b = sc.broadcast(1)\n      println(b.value)\n    }\n";
    format!(
        "object Job {{\n  def run(sc: org.apache.spark.SparkContext): Unit = {{\n{block}{block}  }}\n}}\n"
    )
}

#[test]
fn json_has_the_documented_shape() {
    let source = LEAK.replace("    val table", "    /* é🎉 */ val table");
    let report = Scratch::with(&[("src/A.scala", &source)]).run(&["--format", "json"]).json();
    let summary = json!({"files": 1, "broadcasts": 1, "errors": 1, "warnings": 0, "notes": 0});
    assert_eq!((&report["version"], &report["summary"]), (&json!(1), &summary));
    let finding = &report["diagnostics"][0];
    let keys: Vec<&String> = finding.as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        ["rule", "severity", "runs", "message", "path", "span", "broadcast", "labels", "help", "fix"]
    );
    assert_eq!(
        finding["span"],
        json!({"start": {"line": 5, "column": 26}, "end": {"line": 5, "column": 49}})
    );
    assert_eq!(finding["broadcast"], json!({"name": "table", "path": "src/A.scala", "line": 5}));
    assert_eq!(finding["fix"]["safety"], "safe");
}

#[test]
fn the_edits_in_json_and_sarif_are_those_of_fix() {
    let source = LEAK.replace("    sc.par", "    /* 🎉 */ sc.par");
    let scratch = Scratch::with(&[("A.scala", &source)]);
    let fixed = scratch.feed(&["--fix", "-"], &source).out;
    let apply = |edits: Vec<([&Value; 4], &Value)>| {
        let offset = |line: &Value, column: &Value| {
            let lines = source.split_inclusive('\n').take(line.as_u64().unwrap() as usize - 1);
            lines.flat_map(str::chars).count() + column.as_u64().unwrap() as usize - 1
        };
        let mut characters: Vec<char> = source.chars().collect();
        for ([a, b, c, d], replacement) in edits.into_iter().rev() {
            characters.splice(offset(a, b)..offset(c, d), text(replacement).chars());
        }
        String::from_iter(characters)
    };
    assert_ne!(fixed, source);

    let report = scratch.run(&["--format", "json"]).json();
    let edits = items(&report["diagnostics"][0]["fix"]["edits"]).iter().map(|edit| {
        let (start, end) = (&edit["span"]["start"], &edit["span"]["end"]);
        ([&start["line"], &start["column"], &end["line"], &end["column"]], &edit["replacement"])
    });
    assert_eq!(apply(edits.collect()), fixed);

    let log = scratch.run(&["--format", "sarif"]).json();
    let edits = items(&log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"]).iter();
    let keys = ["startLine", "startColumn", "endLine", "endColumn"];
    let edits =
        edits.map(|edit| (keys.map(|key| &edit["deletedRegion"][key]), &edit["insertedContent"]["text"]));
    assert_eq!(apply(edits.collect()), fixed);
}

#[test]
fn human_shows_the_code_the_help_and_the_fix() {
    let run = Scratch::with(&[("A.scala", WARNING)]).run(&[]);
    let run = run
        .prints("warning[leak-on-exception]: ")
        .prints("┌─ A.scala:5:17\n")
        .prints("= help: ")
        .prints("= fix: ");
    let run = run
        .prints("5 │     val table = sc.broadcast(Set(1, 2))\n  │                 ^^^^^^^^^^^^^^^^^^^^^^^");
    assert!(
        run.out.lines().any(|line| line.trim_start().starts_with('+') && line.contains("finally")),
        "{run:?}"
    );
}

#[test]
fn human_shows_a_shared_fix_once() {
    let run =
        Scratch::with(&[("A.scala", &siblings())]).run(&[]).prints("the one shown for line 5 mends this too");
    assert_eq!(
        run.out.lines().filter(|line| line.contains('+') && line.contains("other.destroy()")).count(),
        1
    );
}

#[test]
fn a_note_takes_one_line_unless_verbose() {
    let scratch = Scratch::with(&[("A.scala", UNPERSISTED)]);
    let brief = scratch.run(&[]).prints("A.scala:6:").prints(": note: ").prints(" [unpersist-only]\n");
    assert_eq!(brief.out.lines().count(), 1);
    scratch.run(&["--verbose"]).prints("note[unpersist-only]: ").prints("6 │     try");
}

#[test]
fn a_frame_shows_only_the_nearby_part_of_a_long_line() {
    let padding = format!("/* {} */", "é".repeat(50_000));
    let source = LEAK.replace(
        "val table = sc.broadcast(Set(1, 2))",
        &format!("{padding} val table = sc.broadcast(Set(1, 2)) {padding}"),
    );
    let run = Scratch::with(&[("A.scala", &source)]).run(&[]).prints("A.scala:5:50024").prints("│ …é");
    assert!(run.out.len() < 5000, "{} bytes", run.out.len());
    let lines: Vec<&str> = run.out.lines().collect();
    let carets = lines.iter().position(|line| line.contains("^^^")).unwrap();
    let column = |line: &str, part: &str| line[..line.find(part).unwrap()].chars().count();
    assert_eq!(column(lines[carets], "^"), column(lines[carets - 1], "sc.broadcast"));
}

#[test]
fn formats_for_ci_give_paths_from_the_repository() {
    let scratch = Scratch::with(&[("app/src/A.scala", LEAK), ("app/broadcast-lint.toml", "")]);
    let run = |format| scratch.run_in("app/src", &["--format", format]).exits(1);
    run("github").prints(
        "::error file=app/src/A.scala,line=5,endLine=5,col=17,endColumn=40,title=broadcast-lint (leak)::",
    );
    run("checkstyle")
        .prints("<file name=\"app/src/A.scala\">")
        .prints("<error line=\"5\" column=\"17\" severity=\"error\" message=\"")
        .prints("source=\"broadcast-lint.leak\"/>");
    let issue = &run("gitlab").json()[0];
    assert_eq!(issue["location"], json!({"path": "app/src/A.scala", "lines": {"begin": 5, "end": 5}}));
    assert_eq!((text(&issue["check_name"]), text(&issue["severity"])), ("leak", "major"));
    let sarif = &run("sarif").json()["runs"][0];
    let result = &sarif["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "app/src/A.scala");
    assert_eq!(
        sarif["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "leak"
    );
}

#[test]
fn github_gives_no_columns_for_several_lines() {
    let scratch = Scratch::with(&[("A.scala", &LEAK.replace("(Set(", "(\n      Set("))]);
    scratch.run(&["--format", "github"]).prints("file=A.scala,line=5,endLine=6,title=");
}

#[test]
fn fingerprints_are_unique_and_survive_moved_lines() {
    let scratch = Scratch::with(&[("A.scala", &twins()), ("B.scala", &twins())]);
    let fingerprints = || -> std::collections::BTreeSet<String> {
        items(&scratch.run(&["--format", "gitlab", "--min-severity", "error"]).json())
            .iter()
            .map(|it| text(&it["fingerprint"]).into())
            .collect()
    };
    let before = fingerprints();
    assert_eq!(before.len(), 4);
    scratch.write("A.scala", format!("\n\n{}", twins()));
    assert_eq!(fingerprints(), before);
}

#[test]
fn sarif_has_related_locations_and_owns_up_to_failures() {
    let log = Scratch::with(&[("A.scala", WARNING)]).run(&["--format", "sarif", ".", "gone"]).exits(2).json();
    let related = items(&log["runs"][0]["results"][0]["relatedLocations"]);
    assert!(related.iter().any(|it| it["physicalLocation"]["region"]["startLine"] == 6), "{related:?}");
    assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn an_empty_report_is_valid_in_each_format() {
    let scratch = Scratch::with(&[]);
    let [human, short, _, sarif, github, gitlab, xml] =
        FORMATS.map(|it| scratch.run(&["--format", it]).exits(0));
    assert_eq!([human.out, short.out, github.out], ["", "", ""]);
    assert_eq!((&sarif.json()["runs"][0]["results"], gitlab.json()), (&json!([]), json!([])));
    xml.prints("<checkstyle version=\"4.3\">").prints("</checkstyle>");
}

#[cfg(unix)]
#[test]
fn awkward_text_stays_text() {
    let path = "a b,c:%41<&\"é\x1b[2J\n::error::x.scala";
    let source = LEAK
        .replace("table", "`t <&\"%0A{0}é\x1b[2J\x07`")
        .replace("2))\n", "2)) // \x1b]0;title\x07\u{202E}\n");
    let scratch = Scratch::with(&[(path, &source)]);
    let [human, short, json, sarif, github, gitlab, xml] =
        FORMATS.map(|format| scratch.run(&["--color", "never", "--format", format]).exits(1));
    let coloured = scratch.run(&["--color", "always"]);
    let list = scratch.run(&["list", "--color", "always"]);
    for run in [&human, &short, &github, &xml, &coloured, &list] {
        let is_inert = !run.out.contains("\x1b[2J") && !run.out.contains(['\x07', '\u{202E}']);
        assert!(is_inert && !run.out.contains("\n::error::") && run.out.contains("\\u{1b}[2J"), "{run:?}");
    }
    assert_eq!((short.out.lines().count(), github.out.lines().count()), (1, 1));
    assert_eq!(json.json()["diagnostics"][0]["path"], path);
    assert_eq!(gitlab.json()[0]["location"]["path"], path);
    sarif.prints("\"a%20b%2Cc%3A%2541%3C%26%22%C3%A9%1B%5B2J%0A%3A%3Aerror%3A%3Ax.scala\"").prints("{{0}}");
    github.prints("file=a b%2Cc%3A%2541<&\"é\\u{1b}[2J%0A%3A%3Aerror%3A%3Ax.scala,").prints("\"%250A{0}");
    xml.prints("name=\"a b,c:%41&lt;&amp;&quot;é\\u{1b}[2J&#10;::error::x.scala\"");
    scratch.run(&["gone\x1b[2J", "--color", "always"]).says("gone\\u{1b}[2J: cannot be read");
}

#[test]
fn github_has_the_place_in_the_message() {
    Scratch::with(&[("a/A.scala", LEAK)])
        .run_in("a", &["--format", "github"])
        .prints("::a/A.scala:5:17: broadcast");
}

#[test]
fn a_sarif_message_links_to_each_related_location() {
    let log = Scratch::with(&[("A.scala", &WARNING.replace("table", "`t[0](1)`"))])
        .run(&["--format", "sarif"])
        .json();
    let result = &log["runs"][0]["results"][0];
    let message = text(&result["message"]["text"]);
    assert!(message.ends_with("see: [this job can fail](1); [this release is skipped](2)"), "{message}");
    assert!(message.contains(r"t\[0\](1)") && !message.contains("t[0]"), "{message}");
    assert_eq!(result["relatedLocations"][1]["id"], 2);
}

#[test]
fn the_path_style_changes_paths_and_not_fingerprints() {
    let scratch = Scratch::with(&[("app/A.scala", LEAK)]);
    let run = |format, style| scratch.run_in("app", &["--format", format, "--path-style", style]);
    let absolute = scratch.path("app/A.scala");
    run("checkstyle", "absolute").prints(&format!("<file name=\"{}\">", absolute.display()));
    run("checkstyle", "relative").prints("<file name=\"A.scala\">");
    run("sarif", "absolute").prints(url::Url::from_file_path(absolute).unwrap().as_str());
    assert_eq!(run("json", "repository").found(), ["app/A.scala:5 leak"]);
    let fingerprint = |style| run("gitlab", style).json()[0]["fingerprint"].clone();
    assert_eq!(fingerprint("absolute"), fingerprint("repository"));
}

#[test]
fn each_format_says_which_kind_of_fix_a_finding_has() {
    let scratch = Scratch::with(&[("A.scala", LEAK), ("B.scala", UNPERSISTED), ("C.scala", NOTE)]);
    let run = |format| scratch.run(&["--rule", "unpersist-only=warning", "--format", format]);
    run("human")
        .prints("= fix: ")
        .prints("= unsafe fix: ")
        .says("Fixable: 1 with --fix, 1 with --fix --unsafe-fixes.");
    scratch.run(&[]).prints(" (unsafe fix available) [unpersist-only]\n");
    for format in ["short", "sarif", "github", "gitlab", "checkstyle"] {
        let run =
            run(format).prints("is never released (safe fix available)").prints(" (unsafe fix available)");
        assert_eq!(run.out.matches("fix available").count(), 2, "{run:?}");
    }
    let report = run("json").json();
    let kinds = Value::from_iter(items(&report["diagnostics"]).iter().map(|it| it["fix"]["safety"].clone()));
    assert_eq!(kinds, json!(["safe", "unsafe", null]));

    // A viewer may apply whatever is in `fixes`.
    let log = run("sarif").json();
    let results = items(&log["runs"][0]["results"]).iter();
    let kinds = results.map(|it| json!([it["properties"]["fixSafety"], items(&it["fixes"]).len()]));
    assert_eq!(Value::from_iter(kinds), json!([["safe", 1], ["unsafe", 0], [null, 0]]));
}

#[test]
fn a_patch_says_whether_it_has_unsafe_fixes() {
    let scratch = Scratch::with(&[("A.scala", LEAK), ("B.scala", UNPERSISTED)]);
    scratch.run(&["--diff", "A.scala"]).says("The patch changes 1 file.");
    let safe =
        scratch.run(&["--diff"]).says("changes 1 file; --unsafe-fixes adds unsafe fixes for 1 finding.");
    assert!(!safe.out.contains("B.scala"), "{safe:?}");
    let both = scratch.run(&["--diff", "--unsafe-fixes"]).prints("+++ b/B.scala");
    both.says("changes 2 files, with unsafe fixes for 1 finding.");
}
