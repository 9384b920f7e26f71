//! Files that a released build wrote or accepted must mean the same to every later build.
//!
//! Each folder of `fixtures/` has the configuration, suppression comments and baseline of one such build. In `v1`,
//! `check.json` and `list.json` are what it printed there. None of them may be written again by a later build.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::*;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1").join(name)
}

fn project() -> Scratch {
    let scratch = Scratch::with(&[]);
    let sources =
        ["generated/Generated.scala", "src/Accepted.scala", "src/Reported.scala", "src/Suppressed.scala"];
    for name in sources.into_iter().chain([CONFIG, "baseline.json"]) {
        scratch.write(name, fs::read(fixture("project").join(name)).unwrap());
    }
    // The baseline has an overwrite in `refresh`, which is a finding only if a caller repeats the method.
    scratch.write(
        "src/Caller.scala",
        "object Caller { def run(it: Accepted): Unit = while (true) it.refresh(1) }",
    );
    scratch
}

/// The path of each field in `value`, with the kind of what it holds. A null tells no kind.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let inner = match value {
        Value::Object(map) => {
            map.iter().flat_map(|(key, value)| fields(value, &format!("{path}.{key}"))).collect()
        }
        Value::Array(list) => list.iter().flat_map(|value| fields(value, &format!("{path}[]"))).collect(),
        Value::String(_) => vec![format!("{path}: string")],
        Value::Number(_) => vec![format!("{path}: number")],
        Value::Bool(_) => vec![format!("{path}: boolean")],
        Value::Null => Vec::new(),
    };
    inner.into_iter().chain([path.to_owned()]).collect()
}

#[test]
fn all_that_was_hidden_stays_hidden() {
    assert_eq!(project().run(&["--format", "json"]).exits(1).found(), ["src/Reported.scala:5 leak"]);
}

#[test]
fn each_stored_setting_and_entry_is_still_in_use() {
    let scratch = project();
    scratch.run(&[]).says("5 suppressed, 7 in the baseline");
    scratch.write(CONFIG, "");
    let found = scratch.found(&[]);
    assert!(found.contains(&"generated/Generated.scala:5 leak".to_owned()), "{found:?}");
}

#[test]
fn the_json_still_has_every_field() {
    for (stored, args) in
        [("check.json", &["--format", "json"][..]), ("list.json", &["list", "--format", "json"])]
    {
        let before = fields(&serde_json::from_slice(&fs::read(fixture(stored)).unwrap()).unwrap(), "");
        let now = fields(&project().run(args).json(), "");
        assert_eq!(before.difference(&now).collect::<Vec<_>>(), Vec::<&String>::new(), "{stored}");
    }
}

#[test]
fn the_files_of_7efbcb3_open_whole_and_hide_all_that_they_hid() {
    let (scratch, folder) = (Scratch::with(&[]), fixture("../7efbcb3/project"));
    for name in [CONFIG, "baseline.json", "src/Recorded.scala", "src/Relaxed.scala", "src/Suppressed.scala"] {
        scratch.write(name, fs::read(folder.join(name)).unwrap());
    }
    scratch.run(&[]).exits(0).says("no findings (3 suppressed, 10 in the baseline).");
    let recorded = fs::read_to_string(folder.join("baseline.json")).unwrap();
    assert_eq!(recorded.matches("\"rule\"").count(), 10);
    scratch.run(&["--prune-baseline"]).exits(0).says("Dropped 0 stale");
}
