//! The findings of one text: a pass over its broadcasts, and one over its caches with the same parts.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::account::Account;
use super::roots::{Unparsed, roots};
use crate::analysis::{Analyzer, Limit, Program};
use crate::finding::{Diagnostic, Findings, Rule};
use crate::fix::{Planner, Prover};
use crate::index::{OpenFile, Part};
use crate::infer::Typed;
use crate::ir::Graph;
use crate::model::Family;
use crate::model::caches::{ACQUIRES, Resource};
use crate::rules::{self, Detail, not_analysed};
use crate::source::{Source, Span};

/// Each word of the file that may be a call of `persist` or `cache`.
pub fn possible_caches(open: &OpenFile) -> Vec<Span> {
    let words = ACQUIRES
        .iter()
        .flat_map(|name| open.places(name).into_iter().map(|at| Span::new(at, at + name.len())));
    words.filter(|word| open.file.text()[..word.start].trim_end().ends_with('.')).collect()
}

/// The check of one text.
pub struct Check<'s, 'p> {
    source: &'s Source,
    open: &'p OpenFile,
    detail: Detail,
    of_broadcasts: Analyzer<'p>,
    of_caches: Analyzer<'p>,
}

impl<'s, 'p> Check<'s, 'p> {
    pub fn new(program: &Arc<Program<'p>>, open: &'p OpenFile, source: &'s Source, detail: Detail) -> Self {
        let analyzer = |resource| Analyzer::new(Arc::clone(program), open, resource);
        Check {
            source,
            open,
            detail,
            of_broadcasts: analyzer(Resource::Broadcast),
            of_caches: analyzer(Resource::Cache),
        }
    }

    /// Analyses each graph of `typed`, and gives it to `report`. It returns the graphs that are past a limit.
    fn analyse(
        &self,
        analyzer: &Analyzer<'p>,
        typed: &Arc<Typed<'p>>,
        mut report: impl FnMut(&rules::Function<'_, 'p>, bool),
    ) -> Vec<(Rc<Graph<'p>>, Limit)> {
        if !analyzer.is_concerned(typed) {
            return Vec::new();
        }
        let (unit, owner, mut past_limits) = (analyzer.unit(typed), typed.owner, Vec::new());
        let prover = Prover::new(analyzer, typed, &unit);
        for graph in unit.nested.iter().chain([&unit.graph]) {
            match analyzer.analyse(owner, graph) {
                Ok(analysed) => {
                    let Check { source, detail, ref of_broadcasts, ref of_caches, .. } = *self;
                    let (analysed, planner) =
                        (&analysed, &Planner::new(source, analyzer, &analysed, &prover));
                    let function = rules::Function {
                        source,
                        analysed,
                        planner,
                        analyzer,
                        of_broadcasts,
                        of_caches,
                        owner,
                        detail,
                    };
                    report(&function, Rc::ptr_eq(graph, &unit.graph));
                }
                Err(limit) => past_limits.push((Rc::clone(graph), limit)),
            }
        }
        past_limits
    }

    pub fn broadcasts(&self, parts: &BTreeSet<Part>) -> Findings {
        let (analyzer, mut findings) = (&self.of_broadcasts, Findings::default());
        let mut account = Account::new(self.open, self.source);
        for root in roots(analyzer, &self.open.file, parts) {
            match root.body {
                Ok(body) => {
                    let typed = analyzer.inference().body(root.owner, &body);
                    account.inferred(&typed);
                    findings.diagnostics.extend(analyzer.call_past_ancestors(&typed).map(|call| {
                        not_analysed::past_limit(&body.name(root.owner), call, Limit::Ancestors)
                    }));
                    let past_limits = self.analyse(analyzer, &typed, |function, is_outermost| {
                        rules::apply(function, &mut findings);
                        if is_outermost {
                            rules::apply_to_member(function, &typed, &mut findings);
                        }
                    });
                    findings
                        .diagnostics
                        .extend(past_limits.iter().map(|(graph, limit)| account.past_limit(graph, *limit)));
                }
                Err(unparsed) => findings.diagnostics.extend(
                    account.unparsed(&unparsed, |word| analyzer.may_name_a_factory(root.owner, word)),
                ),
            }
        }
        account.close(&mut findings);
        findings
    }

    /// Unless `all_caches`, this adds only the leaks of caches that keep a broadcast.
    pub fn add_caches(&self, parts: &BTreeSet<Part>, all_caches: bool, findings: &mut Findings) {
        let (analyzer, mut gaps) = (&self.of_caches, Vec::new());
        for root in roots(analyzer, &self.open.file, parts) {
            match root.body {
                Ok(body) => {
                    let typed = analyzer.inference().body(root.owner, &body);
                    // Only a cached Dataset keeps a broadcast for good.
                    if !all_caches
                        && !typed.all_types().any(|ty| ty.has(&|it| it.family() == Family::Dataset))
                    {
                        continue;
                    }
                    let past_limits = self.analyse(analyzer, &typed, |function, _| {
                        rules::caches::apply(function, all_caches, findings)
                    });
                    gaps.extend(past_limits.iter().map(|(graph, limit)| {
                        not_analysed::past_limit(&graph.name, graph.sites[0].span, *limit)
                    }));
                }
                Err(unparsed) => gaps.extend(self.unparsed_cache(&unparsed)),
            }
        }
        for gap in gaps.into_iter().filter(|_| all_caches) {
            if !findings
                .diagnostics
                .iter()
                .any(|it| it.rule == Rule::NotAnalysed && it.function == gap.function)
            {
                findings.diagnostics.push(not_analysed::of_cache(gap));
            }
        }
    }

    fn unparsed_cache(&self, unparsed: &Unparsed) -> Option<Diagnostic> {
        let is_inside = |call: &Span| unparsed.code.iter().any(|code| code.contains(*call));
        let call = possible_caches(self.open).into_iter().filter(is_inside).min()?;
        Some(Account::new(self.open, self.source).report_unparsed(unparsed, call))
    }
}
