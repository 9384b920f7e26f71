//! Prints the graphs of one file, for whoever works on the linter.

use super::{Checker, Digest, FileId, Files, roots};
use crate::analysis::Analyzer;
use crate::ir::{self, Calls};
use crate::semantic::Symbols;
use crate::source::Source;
use crate::syntax::File;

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
    let checker = Checker::new(Alone, Calls::default());
    let file = File::new(source.text().to_owned());
    let factories = checker.factories.with_those_of(&file);
    let analyzer = Analyzer::new(Symbols::new(&checker.project, &file, None), &checker.calls, &factories);
    let mut printed = Vec::new();
    for root in roots::roots(&file, &factories, &checker.destroyers) {
        let Ok(body) = root.body else { continue };
        let unit = analyzer.unit(root.owner, body);
        printed.extend([&unit.graph].into_iter().chain(&unit.nested).map(|graph| ir::print(graph, source)));
        let lines = unit.foreign_calls.iter().map(|call| source.line(call.start));
        printed.extend(lines.map(|line| format!("the `broadcast` on line {line} is not Spark's\n")));
    }
    printed.join("\n")
}
