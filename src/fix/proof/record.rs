//! What one pass of the proof finds out about each broadcast.

use rustc_hash::FxHashMap;

use super::obstacle::{Obstacle, Reason};
use super::store::Address;
use super::value::{Broadcasts, Ownership, Value};
use crate::source::Span;
use crate::syntax::tree::Verb;

/// A call that releases the broadcast, or may.
#[derive(Clone, Copy)]
pub struct Release {
    pub span: Span,
    pub verb: Verb,
    /// What else the same call may release.
    pub ownership: Ownership,
}

/// All that happens to one broadcast. Each span lies in the member under proof.
#[derive(Clone, Default)]
pub struct Uses {
    /// The evaluation reached the call that makes it.
    pub is_made: bool,
    /// The call is on a value of unknown type, so it may be another library's `broadcast`.
    pub is_guessed: bool,
    /// Its `value` is read, or it is released, which shows that it is Spark's.
    pub is_confirmed: bool,
    /// Each mention of a holder, and each call that is given one.
    pub mentions: Vec<Span>,
    /// The calls that run a job over it. Code that is not read counts for none.
    pub jobs: Vec<Span>,
    pub releases: Vec<Release>,
    pub obstacles: Vec<Obstacle>,
    /// The widest expression around its creation whose value holds it.
    pub carried_by: Option<Span>,
    /// The calls that evaluate a function or a later argument while they have a holder in hand.
    pub in_hand: Vec<Span>,
    /// A call that caches a Dataset which holds it, and whether any such Dataset is unpersisted.
    pub cached_at: Option<Span>,
    pub is_uncached: bool,
}

#[derive(Default)]
pub struct Record {
    pub uses: Vec<Uses>,
    /// The calls that may stop a context.
    pub stops: Vec<Span>,
    /// The code that may be passed by name, so that the jobs in it are not known to have run.
    pub deferred: Vec<Span>,
    /// The calls that may release a broadcast that is not under proof.
    pub foreign_releases: Vec<Span>,
    /// The calls that may release handles or lead to their release, and whether each receiver was of a type that does.
    pub on_handles: FxHashMap<Address, bool>,
}

impl Record {
    pub fn new(broadcasts: usize) -> Self {
        Record { uses: vec![Uses::default(); broadcasts], ..Record::default() }
    }

    pub fn each(&mut self, broadcasts: &Broadcasts, mut note: impl FnMut(&mut Uses)) {
        broadcasts.iter().for_each(|id| note(&mut self.uses[id.0]));
    }

    pub fn obstruct_all(&mut self, span: Span, reason: &Reason) {
        for uses in &mut self.uses {
            uses.obstacles.push(Obstacle::to_any_release(span, reason.clone()));
        }
    }

    /// `value` goes where the proof cannot follow.
    pub fn obstruct(&mut self, value: &Value, span: Span, reason: &Reason) {
        let handles = value.handles();
        if matches!(reason, Reason::ByName(_) | Reason::Converted(_)) && value.is_holder() {
            self.deferred.push(span);
        }
        let reason = match reason {
            Reason::Stored | Reason::Thrown if value.is_untyped() => &Reason::PerhapsStored,
            sure => sure,
        };
        for id in value.held().iter() {
            let (uses, gives_handle) = (&mut self.uses[id.0], handles.iter().any(|handle| handle == id));
            uses.obstacles.push(Obstacle {
                span,
                reason: reason.clone(),
                gives_handle,
                gives_work: !value.is_untyped() && (value.may_be_work() || value.has_function()),
            });
        }
    }
}
