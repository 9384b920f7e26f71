//! `field-never-released`: the class has a clean-up method, and no method releases this field.

use super::chain;
use super::context::ReportContext;
use crate::analysis::Location;
use crate::finding::{Diagnostic, Rule};
use crate::semantic::Member;
use crate::syntax::tree::Verb;

pub fn check(context: &ReportContext, cleanup: Member) -> Option<Diagnostic> {
    let method = cleanup.signature()?;
    let what = format!("is kept in a field that no method releases, not even `{}`", method.name);
    let mut diagnostic = context.at_creation(Rule::FieldNeverReleased, &what)?;
    let at = Location { owner: cleanup.owner, span: cleanup.function()?.span };
    diagnostic.labels.push(chain::label(at, "this cleans the object up, and leaves it", context.owner));
    diagnostic.help = Some(format!("call {} in `{}` too", context.call(Verb::Destroy), method.name));
    Some(diagnostic)
}
