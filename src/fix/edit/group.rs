//! Decides which releases share a `finally`.

use std::rc::Rc;

use super::{Unwritable, Writer};
use crate::fix::plan::ReleasePlan;
use crate::source::{Edit, Span};

/// So many broadcasts share one `finally`.
const MAX_SIBLINGS: usize = 32;

/// Some plans, and the edits that carry them out together.
type Written<'a, 'p> = (&'a [ReleasePlan<'p>], Result<Vec<Edit>, Unwritable>);

impl<'p> Writer<'_, 'p> {
    /// The edits for `plans`, which are in the order of the source.
    pub fn releases<'a>(&self, plans: &'a [ReleasePlan<'p>]) -> Vec<Written<'a, 'p>> {
        let mut written = Vec::new();
        let runs = plans.chunk_by(|first, second| self.are_siblings(first, second));
        for siblings in runs.flat_map(|run| run.chunks(MAX_SIBLINGS)) {
            match self.wrap(siblings) {
                Err(_) if siblings.len() > 1 => {
                    written.extend(siblings.chunks(1).map(|one| (one, self.wrap(one))))
                }
                together => written.push((siblings, together)),
            }
        }
        written
    }

    /// They stand in one block, with nothing between them that can throw or release.
    fn are_siblings(&self, first: &ReleasePlan, second: &ReleasePlan) -> bool {
        if !Rc::ptr_eq(&first.body, &second.body) || first.start > second.start {
            return false;
        }
        let between = Span::new(made_until(first), made_until(second));
        self.code.first_risk(between).is_none()
            && first.removals.iter().all(|removal| removal.span().start >= between.end)
    }
}

/// Where the statement ends after which the plan's `try` starts.
fn made_until(plan: &ReleasePlan) -> usize {
    plan.body.statements[plan.start - 1].span.end
}
