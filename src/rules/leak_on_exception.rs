//! `leak-on-exception`: every ordinary path releases the broadcast, but a failure does not.

use super::chain;
use super::context::ReportContext;
use crate::analysis::Runs;
use crate::finding::{Diagnostic, Rule};
use crate::ir::Op;
use crate::syntax::tree::Verb;

pub fn check(context: &ReportContext) -> Option<Diagnostic> {
    // After an `unpersist` the driver keeps its copy anyway.
    let what = match context.subject.outcome.strongest_verb() {
        Some(Verb::Unpersist) => "stays on the executors after a failure",
        _ => "stays on the driver after a failure",
    };
    let mut diagnostic = context.at_creation(Rule::LeakOnException, what)?;
    let failure = context.subject.outcome.failure?;
    let is_job = matches!(context.analysed.graph.nodes[failure].op, Op::Run(..));
    diagnostic
        .labels
        .push(context.label(failure, if is_job { "this job can fail" } else { "this can throw" }));
    diagnostic.labels.extend(context.skipped_releases());
    if let Runs::Repeatedly(found) = context.runs() {
        let is_made = if found.is_conditional() { "may be made" } else { "is made" };
        diagnostic.message +=
            &format!(", and a new one {is_made} {}", chain::when(&found, &context.analysed.graph.name));
        diagnostic.labels.extend(chain::labels(&found, context.owner));
    }
    Some(context.mend(diagnostic))
}
