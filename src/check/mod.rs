//! Checks and fixes the text of one file. It reaches other files only through [`Files`], and writes nothing.

mod account;
mod caches;
mod graphs;
mod offer;
mod roots;
mod rounds;
mod survey;

use std::rc::Rc;

use self::account::Account;
use self::caches::CacheSurvey;
pub use self::graphs::graphs;
use self::roots::Root;
use self::survey::Survey;
use crate::analysis::{Analyzer, Factories};
use crate::finding::{Diagnostic, Findings};
use crate::fix::{CallGraph, Planner, Prover};
use crate::index::Mode;
pub use crate::index::{Digest, FileId, Files};
use crate::index::{Library, OpenFile, Project, Search};
use crate::ir::Callees;
pub use crate::ir::Calls;
use crate::rules;
pub use crate::rules::Detail;
use crate::source::Source;
pub use crate::syntax::warm_up;

/// It keeps the parses of the project's files, so it serves for as long as those stay as they are.
pub struct Checker<F> {
    project: Project<F>,
    calls: Calls,
    survey: Survey,
    caches: CacheSurvey,
}

/// One text, ready to be analysed.
struct Prepared<'p> {
    open: &'p OpenFile,
    survey: &'p Survey,
    analyzer: Analyzer<'p>,
    /// The functions that return a cache, and the analyzer that follows caches.
    cache_factories: &'p Factories,
    of_caches: Analyzer<'p>,
    roots: Vec<Root<'p>>,
}

impl<F: Files> Checker<F> {
    /// Without `all_caches`, only those caches are checked that keep a broadcast.
    pub fn new(files: F, calls: Calls, all_caches: bool) -> Self {
        let mode = Mode::Fast;
        let project = Project::new(files, mode);
        let survey = Survey::of(&Search::everywhere(&project), &calls, &Survey::default());
        let caches = CacheSurvey::of(&project, &calls, all_caches);
        Checker { project, calls, survey, caches }
    }

    pub fn files(&self) -> &F {
        self.project.files()
    }

    pub fn files_read(&self) -> impl Iterator<Item = FileId> {
        self.project.opened()
    }

    /// If not, the file has no broadcasts and no findings.
    pub fn may_matter(&self, file: FileId) -> bool {
        self.project.mode() == Mode::Reference
            || self.files().digests()[file.index()].calls_broadcast
            || self.project.may_name(file, "destroy")
            || self.survey.parts_in(Some(file)).next().is_some()
            || self.caches.may_matter(&self.project, file)
    }

    /// The file calls `cache` or `persist`, and not every such call is checked.
    pub fn has_unchecked_cache(&self, file: FileId) -> bool {
        !self.caches.has_all()
            && caches::may_cache(&self.project, file)
            && self.project.may_name(file, "spark")
            && self.project.open(file).is_some_and(caches::has_cache)
    }

    /// `id` is the file of the project that this text stands in for, if any.
    pub fn check(&self, source: &Source, id: Option<FileId>, detail: Detail) -> Findings {
        self.prepare(source, id, |prepared| {
            let mut findings = findings(source, &prepared, detail);
            if self.caches.covers(id) || prepared.open.file.says("broadcast") {
                caches::add_findings(
                    source,
                    &prepared,
                    (self.project.mode(), detail),
                    self.caches.has_all(),
                    &mut findings,
                );
            }
            findings.has_unchecked_cache = !self.caches.has_all() && caches::has_cache(prepared.open);
            in_order(findings)
        })
    }

    /// The text that the checks have read for another file of the project. If that has changed since, it lacks its comments.
    pub fn text_of(&self, file: FileId) -> Option<String> {
        let read = &self.project.open(file)?.file;
        Some(
            self.files()
                .text(file)
                .filter(|text| read.is_made_from(text))
                .unwrap_or_else(|| read.text().to_owned()),
        )
    }

    /// A text that is the project's own shares its parses and its survey. Any other gets new ones.
    fn prepare<T>(&self, source: &Source, id: Option<FileId>, work: impl FnOnce(Prepared) -> T) -> T {
        let mode = self.project.mode();
        let (edited, resurveyed, edited_factories);
        let (open, survey, cache_factories) = match id.and_then(|id| self.project.open(id)) {
            Some(open) if open.file.is_made_from(source.text()) => {
                (open, &self.survey, &self.caches.factories)
            }
            _ => {
                edited = OpenFile::new(id, source.text().to_owned(), mode);
                let search = Search::within(&self.project, &edited, source.text());
                resurveyed = Survey::of(&search, &self.calls, &self.survey);
                edited_factories = Factories::find(&search, &self.calls, &self.caches.factories);
                (&edited, &resurveyed, &edited_factories)
            }
        };
        let of_caches = Analyzer::new(&self.project, open, &self.calls, cache_factories);
        let analyzer = Analyzer::new(&self.project, open, &self.calls, &survey.factories);
        let roots = roots::roots(&open.file, &survey.chosen(open, mode), &survey.factories);
        work(Prepared { open, survey, analyzer, cache_factories, of_caches, roots })
    }
}

fn findings(source: &Source, prepared: &Prepared, detail: Detail) -> Findings {
    let Prepared { open, survey, analyzer, of_caches, roots, .. } = prepared;
    let (mut findings, mut account) = (Findings::default(), Account::new(open, source));
    let call_graph = CallGraph::default();
    for root in roots {
        let unit = match &root.body {
            Ok(body) => analyzer.unit(root.owner, body.clone()),
            Err(unparsed) => {
                findings.diagnostics.extend(account.unparsed(unparsed, &survey.factories));
                continue;
            }
        };
        account.lowered(&unit);
        let prover = Prover::new(analyzer.symbols(), analyzer.calls(), &call_graph, root.owner, &unit);
        for graph in unit.nested.iter().chain([&unit.graph]) {
            match analyzer.analyse(root.owner, graph) {
                Ok(analysed) => {
                    let planner = Planner::new(source, analyzer, &analysed, &prover);
                    let (analysed, planner, owner) = (&analysed, &planner, root.owner);
                    let function = rules::Function {
                        source,
                        analysed,
                        planner,
                        analyzer,
                        of_broadcasts: analyzer,
                        of_caches,
                        owner,
                        detail,
                    };
                    rules::apply(&function, &mut findings);
                    if Rc::ptr_eq(graph, &unit.graph) {
                        rules::apply_to_member(&function, unit.has_streams, &mut findings);
                    }
                }
                Err(limit) => findings.diagnostics.push(account.past_limit(graph, limit)),
            }
        }
    }
    account.close(&mut findings);
    findings
}

/// Code can stand in two graphs: a local function that a lambda and its own definition both reach.
fn in_order(mut findings: Findings) -> Findings {
    let key = |found: &Diagnostic| {
        (found.span, found.rule, found.broadcast.as_ref().map(|origin| origin.name.clone()))
    };
    findings.diagnostics.sort_by_key(key);
    findings.diagnostics.dedup_by_key(|found| key(found));
    for rows in [&mut findings.broadcasts, &mut findings.caches] {
        rows.sort_by_key(|listed| (listed.origin.span, listed.origin.name.clone()));
        rows.dedup_by_key(|listed| (listed.origin.span, listed.origin.name.clone()));
    }
    findings
}
