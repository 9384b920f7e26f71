//! Prints the graphs of one file, for whoever works on the linter.

use super::{Checker, Digest, FileId, Files};
use crate::ir::{self, Calls};
use crate::source::Source;

/// A project with no other files.
struct Alone;

impl Files for Alone {
    fn digests(&self) -> &[Digest] {
        &[]
    }

    fn text(&self, _: FileId) -> Option<String> {
        None
    }
}

/// The graph of each function that a check of `source` alone would analyse.
pub fn graphs(source: &Source) -> String {
    Checker::new(Alone, Calls::default(), false).prepare(source, None, |prepared| {
        let mut printed = Vec::new();
        for root in prepared.roots {
            let Ok(body) = root.body else { continue };
            let unit = prepared.analyzer.unit(root.owner, body);
            printed
                .extend([&unit.graph].into_iter().chain(&unit.nested).map(|graph| ir::print(graph, source)));
            let lines = unit.foreign_calls.iter().map(|call| source.line(call.start));
            printed.extend(lines.map(|line| format!("the `broadcast` on line {line} is not Spark's\n")));
        }
        printed.join("\n")
    })
}
