//! `lazy-escape`: work that leaves the function holds the unreleased broadcast.

use super::context::ReportContext;
use crate::finding::{Diagnostic, Rule};

const HELP: &str = "do not add `destroy()` here: that work has yet to run, and would fail. To release it, \
    take the broadcast as a parameter, or return it beside the result, so that the caller can";

pub fn check(context: &ReportContext) -> Option<Diagnostic> {
    let mut diagnostic =
        context.at_creation(Rule::LazyEscape, "leaves with lazy work and is not released")?;
    diagnostic
        .labels
        .push(context.label(context.subject.outcome.escape?, "this carries it out of the function"));
    diagnostic.help = Some(HELP.to_owned());
    Some(diagnostic)
}
