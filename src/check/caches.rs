//! The pass over a file's caches. It runs after the one over its broadcasts, with the same parts.

use std::collections::BTreeSet;

use super::roots::{self, Unparsed};
use crate::analysis::{Analyzer, Factories};
use crate::finding::{Diagnostic, Findings, Rule};
use crate::fix::{CallGraph, Planner, Prover};
use crate::index::{Mode, OpenFile};
use crate::ir::Callees;
use crate::model::caches::ACQUIRES;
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

pub fn add_findings<'p>(
    source: &Source,
    open: &'p OpenFile,
    (analyzer, factories): (&Analyzer<'p>, &Factories),
    (mode, detail): (Mode, Detail),
    findings: &mut Findings,
) {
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
                        &rules::Function { source, analysed, planner, analyzer, owner, detail },
                        findings,
                    );
                }
                Err(limit) => gaps.push(not_analysed::past_limit(&graph.name, graph.sites[0].span, limit)),
            }
        }
    }
    for gap in gaps {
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
