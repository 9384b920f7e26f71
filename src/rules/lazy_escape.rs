//! `lazy-escape`: work that leaves the function holds the unreleased broadcast, or perhaps does.

use super::context::ReportContext;
use crate::finding::{Diagnostic, Rule};
use crate::ir::{NodeId, Op};

const WAYS_OUT: &str =
    "take the broadcast as a parameter, or return it beside the result, so that the caller can";

pub fn check(context: &ReportContext) -> Option<Diagnostic> {
    let outcome = &context.subject.outcome;
    let mut diagnostic =
        context.at_creation(Rule::LazyEscape, "leaves with lazy work and is not released")?;
    let escape = outcome.escape?;
    if outcome.surely_escapes {
        diagnostic.labels.push(context.label(escape, "this carries it out of the function"));
        diagnostic.help = Some(format!(
            "do not add `destroy()` here: that work has yet to run, and would fail. To release it, {WAYS_OUT}"
        ));
        return Some(diagnostic);
    }
    diagnostic.labels.push(context.label(escape, "this may carry it out of the function"));
    if let Some(doubt) =
        outcome.doubt.filter(|&doubt| context.analysed.span(doubt) != context.analysed.span(escape))
    {
        diagnostic.labels.push(context.label(doubt, "the result of this may hold it"));
    }
    let obstacle = obstacle(context, outcome.doubt.unwrap_or(escape));
    diagnostic.help = Some(format!("{obstacle}. Otherwise, to release it, {WAYS_OUT}"));
    Some(diagnostic)
}

/// Why it is not known whether the broadcast is still needed, and what would settle that.
fn obstacle(context: &ReportContext, doubt: NodeId) -> String {
    let line = context.source.line(context.analysed.span(doubt).start);
    match &context.analysed.graph.nodes[doubt].op {
        Op::Invoke(invoke) if invoke.is_configurable() => format!(
            "the result of `{name}`, on line {line}, may hold it, so `destroy()` here may break the caller. If \
             `{name}` finishes its work before it returns, name it in `eager`, under `[calls]` in broadcast-lint.toml",
            name = invoke.name
        ),
        op => {
            let what = if let Op::Invoke(invoke) = op {
                format!("`{}`,", invoke.name)
            } else {
                "the code".to_owned()
            };
            let comma = if matches!(op, Op::Invoke(_)) { "," } else { "" };
            format!(
                "what comes of {what} on line {line}{comma} may hold it. If you know that it does not, call {} after \
                 the last job",
                context.call(crate::syntax::tree::Verb::Destroy)
            )
        }
    }
}
