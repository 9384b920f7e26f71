//! `leak`: nothing releases the broadcast, and nothing that holds it leaves the function.

use super::context::ReportContext;
use crate::finding::{Diagnostic, Rule};

pub fn check(context: &ReportContext) -> Option<Diagnostic> {
    Some(context.mend(context.at_creation(Rule::Leak, "is never released")?))
}
