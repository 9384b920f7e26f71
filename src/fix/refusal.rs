//! Why a finding has no fix, or why its fix is unsafe.

use super::edit::Unwritable;
use super::proof::Obstacle;
use crate::source::Span;

/// As an error it says why there is no fix. As a plan's `doubt` it says what the reader of an unsafe fix must check.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The code that is in the way.
    pub span: Span,
    /// A clause that says why.
    pub reason: String,
    /// A sentence that says what would settle it.
    pub remedy: Option<String>,
    /// Something still needs the broadcast, so the usual advice would crash the program too.
    pub is_still_needed: bool,
}

impl Refusal {
    pub(super) fn new(span: Span, reason: &str) -> Self {
        Refusal { span, reason: reason.to_owned(), remedy: None, is_still_needed: false }
    }

    pub(super) fn still_needed(span: Span, reason: &str) -> Self {
        Refusal { is_still_needed: true, ..Refusal::new(span, reason) }
    }
}

impl From<&Obstacle> for Refusal {
    fn from(obstacle: &Obstacle) -> Self {
        Refusal { remedy: obstacle.reason.remedy(), ..Refusal::new(obstacle.span, &obstacle.reason.clause()) }
    }
}

impl From<Unwritable> for Refusal {
    fn from(unwritable: Unwritable) -> Self {
        Refusal::new(unwritable.span, unwritable.reason)
    }
}
