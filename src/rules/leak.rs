//! `leak`: nothing releases the broadcast, and nothing that holds it leaves the function.

use super::context::ReportContext;
use crate::finding::{Diagnostic, Rule};

pub fn check(context: &ReportContext) -> Option<Diagnostic> {
    let mut diagnostic = context.with_repetition(context.at_creation(Rule::Leak, "is never released")?);
    diagnostic.labels.extend(context.pin());
    Some(context.mend(diagnostic))
}
