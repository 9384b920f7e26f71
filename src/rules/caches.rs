//! `cache-leak`, `cache-leak-on-exception` and `cache-dropped-early`, and the row that `list` has for a cache.

use std::collections::BTreeMap;

use super::context::ReportContext;
use super::{Detail, Function, chain, leak_on_path};
use crate::analysis::{Chain, FieldFate, MAX_EXITS, MisuseKind, Runs, Verdict};
use crate::finding::{Diagnostic, Fate, Findings, Frequency, Label, Listed, MadeBy, Rule};
use crate::fix::{Mended, Refusal};
use crate::ir::{NodeId, Op, Site, SiteKind};
use crate::model::{Family, caches};
use crate::source::Span;
use crate::syntax::tree::{Binder, Verb};

/// One cache, about to be reported.
struct Cache<'s, 'p> {
    context: ReportContext<'s, 'p>,
    site: &'s Site<'p>,
    family: Family,
    /// It is sought only where a finding or the list needs it.
    runs: Runs<'p>,
}

/// Adds the findings of one function.
pub fn apply(function: &Function, findings: &mut Findings) {
    let mut overwrites: BTreeMap<NodeId, Vec<&Cache>> = BTreeMap::new();
    let all: Vec<_> =
        function.analysed.subjects.iter().filter_map(|it| Cache::new(function.context(it))).collect();
    for cache in &all {
        let subject = cache.context.subject;
        let leak = if matches!(cache.runs, Runs::Once) { None } else { cache.leak() };
        let mut rule = leak.as_ref().map(|it| it.rule);
        if subject.verdict == Verdict::Overwritten && !matches!(cache.runs, Runs::Once) {
            let lost = subject.outcome.replaced.iter().filter(|(_, replaced)| replaced.lost);
            lost.for_each(|(&node, _)| overwrites.entry(node).or_default().push(cache));
            rule = Some(Rule::CacheLeak);
        }
        let early = cache.dropped_early();
        findings.caches.extend(cache.row(early.first().map(|it| it.rule).or(rule)));
        findings.diagnostics.extend(leak.into_iter().chain(early));
    }
    findings.diagnostics.extend(overwrites.into_iter().map(|(node, lost)| overwritten(node, &lost)));
}

/// One finding for an assignment, which speaks for every cache that is lost there.
fn overwritten(node: NodeId, lost: &[&Cache]) -> Diagnostic {
    let cache = lost.iter().find(|it| it.context.subject.outcome.stores.contains(&node)).unwrap_or(&lost[0]);
    let context = &cache.context;
    let (span, message) =
        (context.first_line(context.analysed.span(node)), cache.says("is overwritten before it is released"));
    let mut diagnostic = context.diagnostic(Rule::CacheLeak, span, message, "the old cache is lost here");
    diagnostic
        .labels
        .extend(lost.iter().map(|it| Label::new(context.first_line(it.site.span), "this one is lost")));
    let advice = "keep the old one in a `val`, run an action that fills the new one, then call `unpersist()` on the old one";
    cache.mend(cache.with_cost(diagnostic), advice, Some(context.planner.overwrite(node)))
}

impl<'s, 'p> Cache<'s, 'p> {
    fn new(context: ReportContext<'s, 'p>) -> Option<Self> {
        let site = context.site()?;
        let is_asked = context.detail == Detail::List
            || !matches!(context.subject.verdict, Verdict::Sound | Verdict::LazyEscape);
        let runs = if is_asked { context.analyzer.runs(site.span) } else { Runs::Unknown };
        // To cache the same value in each round of a loop makes one cache.
        let graph = &context.analysed.graph;
        let Op::Create { to } = graph.nodes[site.node].op else { return None };
        let is_outside = |round: Span| {
            graph
                .declaration(to)
                .is_some_and(|(_, it)| it.binder() == Some(Binder::Val) && !round.contains(it.span))
        };
        let runs = if site.in_loop.is_some_and(is_outside) { Runs::Unknown } else { runs };
        Some(Cache { site, family: site.cached?.family, runs, context })
    }

    /// "cached Dataset `paid` in `Orders.total` is never released"
    fn says(&self, what: &str) -> String {
        let (noun, function) = (caches::noun(self.family), &self.context.analysed.graph.name);
        match self.context.subject.name {
            Some(name) => format!("cached {noun} `{name}` in `{function}` {what}"),
            None => format!("an unnamed cached {noun} in `{function}` {what}"),
        }
    }

    fn at_site(&self, rule: Rule, what: &str) -> Diagnostic {
        let caption =
            if self.site.kind == SiteKind::Factory { "this call returns a new cache" } else { "cached here" };
        self.context.diagnostic(rule, self.site.span, self.says(what), caption)
    }

    /// Adds whether the leak repeats, and whether Spark's cleaner will ever end it.
    fn with_cost(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.repeating(diagnostic, if let Runs::Repeatedly(found) = &self.runs { Some(found) } else { None })
    }

    fn repeating(&self, mut diagnostic: Diagnostic, found: Option<&Chain>) -> Diagnostic {
        if let Some(found) = found {
            diagnostic.message += &format!(
                ", and a new one is cached {}",
                chain::when(found, &self.context.analysed.graph.name)
            );
            diagnostic.labels.extend(chain::labels(found, self.context.owner));
            diagnostic.repeats = true;
        }
        if self.family == Family::Dataset {
            diagnostic.message += "; Spark never frees a cached Dataset";
        }
        diagnostic
    }

    fn mend(
        &self,
        mut diagnostic: Diagnostic,
        advice: &str,
        planned: Option<Result<Mended, Refusal>>,
    ) -> Diagnostic {
        let refusal = planned.as_ref().and_then(|it| it.as_ref().err());
        diagnostic.help = Some(
            advice.to_owned()
                + &self.context.caveat(planned.as_ref().and_then(|it| it.as_ref().ok()), refusal),
        );
        diagnostic.fix = planned.and_then(Result::ok).map(|mended| mended.fix);
        diagnostic
    }

    fn leak(&self) -> Option<Diagnostic> {
        let (context, outcome) = (&self.context, &self.context.subject.outcome);
        let mut diagnostic = match context.subject.verdict {
            Verdict::Leak => self.with_cost(self.at_site(Rule::CacheLeak, "is never released")),
            Verdict::LeakOnPath => {
                let mut diagnostic = self.at_site(Rule::CacheLeak, "is not released on every path");
                diagnostic.labels.extend(
                    outcome.skipped.iter().take(MAX_EXITS).map(|&it| leak_on_path::exit(context, it)),
                );
                self.with_cost(diagnostic)
            }
            Verdict::LeakOnException => {
                let mut diagnostic =
                    self.at_site(Rule::CacheLeakOnException, "is not released after a failure");
                let is_job = matches!(context.analysed.graph.nodes[outcome.failure?].op, Op::Run(..));
                diagnostic.labels.push(
                    context
                        .label(outcome.failure?, if is_job { "this job can fail" } else { "this can throw" }),
                );
                self.repeating(diagnostic, None)
            }
            Verdict::LazyEscape | Verdict::Sound if self.family == Family::Dataset => {
                return self.left_behind();
            }
            _ => return None,
        };
        diagnostic.labels.extend(context.skipped_releases());
        let advice =
            format!("call {} in a `finally` around the last job that uses it", context.call(Verb::Unpersist));
        Some(self.mend(diagnostic, &advice, context.planner.release(context.subject)))
    }

    /// A Dataset that this function cannot release is a leak only if each round leaves one more behind.
    fn left_behind(&self) -> Option<Diagnostic> {
        let ReportContext { analyzer, analysed, subject, owner, detail, .. } = self.context;
        let (found, advice) = match subject.verdict {
            _ if detail <= Detail::Fixes => return None,
            Verdict::LazyEscape => (
                analyzer.repeated_escape(owner, &analysed.graph, subject)?.chain,
                "work that is built from it leaves the function. Cache where that work is run, or return the Dataset too, and release it there",
            ),
            _ => (
                analyzer.parameter_left_behind(&analysed.graph, subject)?,
                "it is a parameter, and no caller releases it. Call `unpersist()` on it in a `finally`, before the round ends",
            ),
        };
        let diagnostic = self.repeating(self.at_site(Rule::CacheLeak, "is never released"), Some(&found));
        Some(self.mend(diagnostic, advice, None))
    }

    /// One finding for each release that comes too early.
    fn dropped_early(&self) -> Vec<Diagnostic> {
        let (context, mut found) = (&self.context, BTreeMap::new());
        let outcome = &context.subject.outcome;
        for (&node, misuse) in &outcome.misuses {
            let Some(release) = misuse.after else { continue };
            let (what, label) = match misuse.kind {
                MisuseKind::Job => ("is released before a job that needs it", "this job computes it again"),
                MisuseKind::Leaves if outcome.early.get(&release) == Some(&true) => (
                    "is released before any job has filled it",
                    "work that is built from it leaves here, and has not run",
                ),
                _ => continue,
            };
            let diagnostic = found.entry(release).or_insert_with(|| Diagnostic {
                help: Some("release it after the last job that needs it, or once a cached child has been filled by an action such as `count()`".to_owned()),
                ..context.diagnostic(Rule::CacheDroppedEarly, context.analysed.span(release), self.says(what), "released here")
            });
            diagnostic
                .labels
                .extend((diagnostic.labels.len() < MAX_EXITS).then(|| context.label(node, label)));
        }
        found.into_values().collect()
    }

    fn row(&self, finding: Option<Rule>) -> Option<Listed> {
        let ReportContext { analyzer, analysed, subject, owner, detail, .. } = self.context;
        let outcome = &subject.outcome;
        let fate = match (finding, subject.verdict) {
            (Some(rule), _) => Fate::Finding(rule),
            _ if outcome.in_field && outcome.releases.is_empty() => {
                let fate = (detail == Detail::List).then(|| analyzer.field_fate(owner, outcome)).flatten();
                Fate::Field { is_released: matches!(fate, Some(FieldFate::Released)) }
            }
            (_, Verdict::LazyEscape) => Fate::Finding(Rule::LazyEscape),
            (_, Verdict::Leak | Verdict::LeakOnPath | Verdict::Overwritten) => Fate::KeptToTheEnd,
            _ if outcome.returns().any(|exit| exit.is_live()) => Fate::HandedOn,
            _ if !outcome.releases.is_empty() => Fate::Unpersisted,
            _ if outcome.stop.is_some() => Fate::ContextStopped,
            _ => Fate::KeptToTheEnd,
        };
        let function = analysed.graph.name.clone();
        let (runs, when) = match &self.runs {
            Runs::Repeatedly(found) => (Frequency::Repeatedly, Some(chain::when(found, &function))),
            Runs::Once => (Frequency::Once, None),
            Runs::Unknown => (Frequency::Unknown, None),
        };
        Some(Listed { origin: self.context.origin()?, function, made_by: MadeBy::Cache, runs, when, fate })
    }
}
