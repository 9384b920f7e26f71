//! Turns what the analysis found into diagnostics, one file a rule.

mod context;
mod double_destroy;
mod lazy_escape;
mod leak;
mod leak_on_exception;
mod leak_on_overwrite;
mod leak_on_path;
pub mod not_analysed;
mod release_after_stop;
mod unpersist_only;
mod use_after_destroy;

use self::context::ReportContext;
use crate::analysis::{Analysed, Verdict};
use crate::finding::{Fate, Findings, Listed, Rule};
use crate::fix::Planner;
use crate::ir::SiteKind;
use crate::source::Source;
use crate::syntax::tree::Verb;

/// Adds the findings of one function.
pub fn apply<'p>(
    source: &Source,
    analysed: &Analysed<'p>,
    planner: &Planner<'_, 'p>,
    findings: &mut Findings,
) {
    for subject in &analysed.subjects {
        let context = ReportContext { source, analysed, subject, planner };
        let diagnostics = &mut findings.diagnostics;
        diagnostics.extend(match subject.verdict {
            Verdict::Leak => leak::check(&context),
            Verdict::LeakOnPath => leak_on_path::check(&context),
            Verdict::LeakOnException => leak_on_exception::check(&context),
            Verdict::LazyEscape => lazy_escape::check(&context),
            Verdict::Overwritten | Verdict::Sound => None,
        });
        diagnostics.extend(use_after_destroy::check(&context));
        diagnostics.extend(double_destroy::check(&context));
        diagnostics.extend(release_after_stop::check(&context));
        diagnostics.extend(unpersist_only::check(&context));
        findings.broadcasts.extend(listed(&context));
    }
    findings.diagnostics.extend(leak_on_overwrite::check(source, analysed, planner));
}

fn listed(context: &ReportContext) -> Option<Listed> {
    context.site().filter(|site| !matches!(site.kind, SiteKind::Lent(_)))?;
    let outcome = &context.subject.outcome;
    let misuse = outcome.misuses.values().next().map(context::rule_of);
    let fate = match context.subject.verdict {
        Verdict::Overwritten => Fate::Finding(Rule::LeakOnOverwrite),
        Verdict::LeakOnPath => Fate::Finding(Rule::LeakOnPath),
        Verdict::LeakOnException => Fate::Finding(Rule::LeakOnException),
        Verdict::Leak => Fate::Finding(Rule::Leak),
        Verdict::LazyEscape => Fate::Finding(Rule::LazyEscape),
        Verdict::Sound => match outcome.strongest_verb() {
            _ if outcome.in_field => Fate::Field,
            _ if outcome.handed_on => Fate::HandedOn,
            Some(Verb::Destroy) => Fate::Destroyed,
            Some(Verb::Unpersist) => Fate::Unpersisted,
            None if outcome.stop.is_some() => Fate::ContextStopped,
            None => Fate::KeptToTheEnd,
        },
    };
    let function = context.analysed.graph.name.clone();
    Some(Listed {
        origin: context.origin()?,
        function,
        repeats: context.repeats(),
        fate: misuse.map_or(fate, Fate::Finding),
    })
}
