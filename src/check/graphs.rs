//! Prints the graphs of one file, for whoever works on the linter.

use std::sync::Arc;

use super::roots::roots;
use super::{Digest, FileId, Files};
use crate::analysis::{Analyzer, Program};
use crate::index::{OpenFile, Project};
use crate::ir;
use crate::model::Calls;
use crate::model::caches::Resource;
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

/// The typed calls and the graph of each function of `source` that concerns a broadcast.
pub fn graphs(source: &Source) -> String {
    let (project, calls) = (Project::new(Arc::new(Alone)), Calls::default());
    let open = OpenFile::new(None, source.text().to_owned(), None);
    let analyzer = Analyzer::new(Program::new(&project, &calls, Some(&open)), &open, Resource::Broadcast);
    let mut printed = Vec::new();
    for root in roots(&analyzer, &open.file, &open.parts()) {
        let Ok(body) = root.body else { continue };
        let typed = analyzer.inference().body(root.owner, &body);
        if analyzer.is_concerned(&typed) {
            let unit = analyzer.unit(&typed);
            printed
                .extend([&unit.graph].into_iter().chain(&unit.nested).map(|graph| ir::print(graph, source)));
            printed.push(crate::infer::print(&typed, source));
        }
    }
    printed.join("\n")
}
