//! Checks and fixes the text of one file. It reaches other files only through [`Files`], and writes nothing.

mod graphs;
mod offer;
mod roots;
mod rounds;

use rustc_hash::FxHashSet;

pub use self::graphs::graphs;
pub use self::rounds::Fixed;
use crate::analysis::{Analyzer, Factories, project_factories};
use crate::finding::{Diagnostic, Findings};
use crate::fix::Planner;
use crate::index::Project;
pub use crate::index::{Digest, FileId, Files};
pub use crate::ir::Calls;
use crate::rules::{self, not_analysed};
use crate::semantic::Symbols;
use crate::source::Source;
use crate::syntax::File;
pub use crate::syntax::{comments, warm_up};

/// It keeps the parses of other files, so it serves for as long as those stay as they are.
pub struct Checker<F> {
    project: Project<F>,
    calls: Calls,
    factories: Factories,
    /// The functions that may destroy a broadcast that they are given.
    destroyers: FxHashSet<String>,
    /// The files that name a factory.
    callers: FxHashSet<FileId>,
}

impl<F: Files> Checker<F> {
    pub fn new(files: F, calls: Calls) -> Self {
        let project = Project::new(files);
        let (factories, callers) = project_factories(&project, &calls);
        let destroyers =
            project.files().digests().iter().flat_map(|digest| digest.destroyers.iter().cloned()).collect();
        Checker { project, calls, factories, destroyers, callers }
    }

    pub fn files(&self) -> &F {
        self.project.files()
    }

    /// If not, the file has no broadcasts and no findings.
    pub fn may_matter(&self, file: FileId) -> bool {
        let digest = &self.files().digests()[file.index()];
        ["broadcast", "Broadcast", "destroy"].iter().any(|name| digest.may_name(name))
            || self.callers.contains(&file)
    }

    /// `id` is the file of the project that this text stands in for, if any.
    pub fn check(&self, source: &Source, id: Option<FileId>) -> Findings {
        let file = File::new(source.text().to_owned());
        let factories = self.factories.with_those_of(&file);
        let analyzer = Analyzer::new(Symbols::new(&self.project, &file, id), &self.calls, &factories);
        let mut findings = Findings::default();
        for root in roots::roots(&file, &factories, &self.destroyers) {
            let unit = match root.body {
                Ok(body) => analyzer.unit(root.owner, body),
                Err(unparsed) => {
                    findings.diagnostics.push(not_analysed::unparsed(
                        &unparsed.function,
                        unparsed.call,
                        unparsed.why,
                    ));
                    continue;
                }
            };
            for graph in unit.nested.iter().chain([&unit.graph]) {
                match (analyzer.analyse(root.owner, graph), graph.sites.first()) {
                    (Ok(analysed), _) => {
                        let planner = Planner::new(source, &file, &analyzer, &analysed);
                        rules::apply(source, &analysed, &planner, &mut findings);
                    }
                    (Err(limit), Some(site)) => {
                        findings.diagnostics.push(not_analysed::past_limit(&graph.name, site.span, limit))
                    }
                    (Err(_), None) => {}
                }
            }
        }
        // Code can stand in two graphs: a local function that a lambda and its own definition both reach.
        let key = |found: &Diagnostic| {
            (found.span, found.rule, found.broadcast.as_ref().map(|origin| origin.name.clone()))
        };
        findings.diagnostics.sort_by_key(key);
        findings.diagnostics.dedup_by_key(|found| key(found));
        findings.broadcasts.sort_by_key(|listed| (listed.origin.span, listed.origin.name.clone()));
        findings.broadcasts.dedup_by_key(|listed| (listed.origin.span, listed.origin.name.clone()));
        findings
    }
}
