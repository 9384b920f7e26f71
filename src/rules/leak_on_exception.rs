//! `leak-on-exception`: every ordinary path releases the broadcast, but a failure does not.

use super::context::ReportContext;
use crate::finding::{Diagnostic, Rule};
use crate::ir::Op;

pub fn check(context: &ReportContext) -> Option<Diagnostic> {
    let mut diagnostic = context.at_creation(Rule::LeakOnException, "is not released after a failure")?;
    let failure = context.subject.outcome.failure?;
    let is_job = matches!(context.analysed.graph.nodes[failure].op, Op::Run(..));
    diagnostic
        .labels
        .push(context.label(failure, if is_job { "this job can fail" } else { "this can throw" }));
    diagnostic.labels.extend(context.skipped_releases());
    Some(context.mend(diagnostic))
}
