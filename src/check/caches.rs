//! The pass over a file's caches. It runs after the one over its broadcasts, with the same parts.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Prepared;
use super::roots::{self, Unparsed};
use crate::analysis::Factories;
use crate::finding::{Diagnostic, Findings, Rule};
use crate::fix::{CallGraph, Planner, Prover};
use crate::index::{FileId, Files, Mode, OpenFile, Project, Search, near_a_broadcast};
use crate::ir::{Callees, Calls};
use crate::model::caches::{ACQUIRES, DATASET_WORDS, Resource};
use crate::rules::{self, Detail, not_analysed};
use crate::source::{Source, Span};

/// Each word of the file that may be a call of `persist` or `cache`.
fn possible_calls(open: &OpenFile) -> Vec<Span> {
    let text = open.file.text();
    let words = ACQUIRES
        .iter()
        .flat_map(|name| open.places(name).into_iter().map(|at| Span::new(at, at + name.len())));
    words.filter(|word| text[..word.start].trim_end().ends_with('.')).collect()
}

/// The file seems to cache something of Spark's. This only decides whether the summary mentions `--caches`.
pub fn has_cache(open: &OpenFile) -> bool {
    open.file.says("spark") && !possible_calls(open).is_empty()
}

/// What must be known of a project's caches before one file is checked.
pub struct CacheSurvey {
    /// The functions that return a cache.
    pub factories: Arc<Factories>,
    /// By file: a cache in it may keep a broadcast. There is no such list under `--caches`, which checks them all.
    near: Option<Vec<bool>>,
}

impl CacheSurvey {
    pub fn of<F: Files>(project: &Project<F>, calls: &Calls, all_caches: bool) -> Self {
        let near = (!all_caches).then(|| {
            let has_datasets =
                |file| DATASET_WORDS.iter().any(|word| project.may_name(FileId::new(file), word));
            let near = near_a_broadcast(project.files()).into_iter().enumerate();
            near.map(|(file, is_near)| is_near && has_datasets(file)).collect::<Vec<_>>()
        });
        let search = near.as_ref().map_or(Search::everywhere(project), |near| Search::among(project, near));
        CacheSurvey { factories: Factories::find(&search, calls, &Factories::none_of(Resource::Cache)), near }
    }

    pub fn has_all(&self) -> bool {
        self.near.is_none()
    }

    pub fn covers(&self, file: Option<FileId>) -> bool {
        self.near.as_ref().zip(file).is_none_or(|(near, file)| near[file.index()])
    }

    pub fn may_matter<F: Files>(&self, project: &Project<F>, file: FileId) -> bool {
        self.covers(Some(file))
            && (may_cache(project, file) || self.factories.callers_in(Some(file)).next().is_some())
    }
}

pub fn may_cache<F: Files>(project: &Project<F>, file: FileId) -> bool {
    ACQUIRES.iter().any(|name| project.may_name(file, name))
}

/// Unless `all_caches`, this adds only the leaks of caches that keep a broadcast.
pub fn add_findings(
    source: &Source,
    prepared: &Prepared,
    (mode, detail): (Mode, Detail),
    all_caches: bool,
    findings: &mut Findings,
) {
    let Prepared { open, cache_factories: factories, of_caches: analyzer, analyzer: of_broadcasts, .. } =
        prepared;
    let chosen: BTreeSet<_> = match mode {
        Mode::Reference => open.parts(),
        Mode::Fast => {
            let places = ACQUIRES.iter().flat_map(|name| open.places(name));
            open.parts_at(places).into_iter().chain(factories.callers_in(open.id)).collect()
        }
    };
    let (call_graph, mut gaps) = (CallGraph::default(), Vec::new());
    for root in roots::roots(&open.file, &chosen, factories) {
        let unit = match root.body {
            Ok(body) => analyzer.unit(root.owner, body),
            Err(unparsed) => {
                gaps.extend(unparsed_cache(source, open, &unparsed));
                continue;
            }
        };
        let prover = Prover::new(analyzer.symbols(), analyzer.calls(), &call_graph, root.owner, &unit);
        for graph in unit.nested.iter().chain([&unit.graph]).filter(|graph| !graph.sites.is_empty()) {
            match analyzer.analyse(root.owner, graph) {
                Ok(analysed) => {
                    let planner = Planner::new(source, analyzer, &analysed, &prover);
                    let (analysed, planner, owner) = (&analysed, &planner, root.owner);
                    rules::caches::apply(
                        &rules::Function {
                            source,
                            analysed,
                            planner,
                            analyzer,
                            of_broadcasts,
                            of_caches: analyzer,
                            owner,
                            detail,
                        },
                        all_caches,
                        findings,
                    );
                }
                Err(limit) => gaps.push(not_analysed::past_limit(&graph.name, graph.sites[0].span, limit)),
            }
        }
    }
    for gap in gaps.into_iter().filter(|_| all_caches) {
        let is_known = |it: &Diagnostic| it.rule == Rule::NotAnalysed && it.function == gap.function;
        if !findings.diagnostics.iter().any(is_known) {
            findings.diagnostics.push(not_analysed::of_cache(gap));
        }
    }
}

fn unparsed_cache(source: &Source, open: &OpenFile, unparsed: &Unparsed) -> Option<Diagnostic> {
    let is_inside = |call: &Span| unparsed.code.iter().any(|code| code.contains(*call));
    let call = possible_calls(open).into_iter().filter(is_inside).min()?;
    Some(super::account::Account::new(open, source).report_unparsed(unparsed, call))
}
