//! Pins the graphs of some cases, so that a change in lowering shows as a diff.
//!
//! `tests/graphs/FOLDER/NAME.graph` is the graph of `corpus/FOLDER/NAME.scala`. To add one, create it empty;
//! `BLESS=1 cargo test graphs::` rewrites them all.

use std::fs;
use std::process::Command;

use crate::support::assert_none;
use crate::support::cases::{files_under, repository};

#[test]
fn each_pinned_case_lowers_to_its_graph() {
    let folder = repository().join("tests/graphs");
    let pinned = files_under(&folder, &["graph"]);
    assert!(pinned.len() >= 25);
    let mut faults = Vec::new();
    for path in pinned {
        let case =
            repository().join("corpus").join(path.strip_prefix(&folder).unwrap()).with_extension("scala");
        let output = Command::new(crate::common::PROGRAM).arg("graph").arg(&case).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let printed = String::from_utf8(output.stdout).unwrap();
        let expected = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        if std::env::var_os("BLESS").is_some() {
            fs::write(&path, printed).unwrap();
        } else if expected != printed {
            let diff = similar::TextDiff::from_lines(&expected, &printed).unified_diff().to_string();
            faults.push(format!("{} differs; if rightly, run with BLESS=1\n{diff}", path.display()));
        }
    }
    assert_none(&faults);
}
