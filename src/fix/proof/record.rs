//! What one pass of the proof finds out about each broadcast.

use super::held::{Broadcasts, Held};
use super::obstacle::{Obstacle, Reason};
use crate::semantic::LocalId;
use crate::source::Span;
use crate::syntax::tree::Verb;

/// A call that releases the broadcast, or may.
#[derive(Clone, Copy)]
pub struct Release {
    pub span: Span,
    pub verb: Verb,
    /// The same call can release no broadcast that the member did not make.
    pub is_own: bool,
}

/// All that happens to one broadcast. Each span lies in the member under proof.
#[derive(Clone, Default)]
pub struct Uses {
    /// The evaluation reached the call that makes it.
    pub is_made: bool,
    /// The driver reads its value.
    pub is_read_on_driver: bool,
    /// The code of a task reads its value, whether or not a job runs that code.
    pub is_read_in_task: bool,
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
    /// The calls that cache a Dataset which holds it.
    pub cached: Vec<CacheCall>,
    /// The calls that unpersist such a Dataset.
    pub uncached: Vec<CacheCall>,
    /// For a cache, the broadcasts that a closure in its plan is sure to name.
    pub in_plan: Broadcasts,
}

/// A call of `cache`, `persist` or `unpersist` on a Dataset.
#[derive(Clone, Copy)]
pub struct CacheCall {
    pub span: Span,
    /// The variable that it is called on, if the call stands in the member under proof.
    pub receiver: Option<LocalId>,
}

#[derive(Default)]
pub struct Record {
    pub uses: Vec<Uses>,
    /// The code that may be passed by name, so that the jobs in it are not known to have run.
    pub deferred: Vec<Span>,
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

    /// `held` goes where the proof cannot follow.
    pub fn obstruct(&mut self, held: &Held, span: Span, reason: &Reason) {
        if matches!(reason, Reason::ByName(_)) && held.is_holder() {
            self.deferred.push(span);
        }
        for id in held.all().iter() {
            let gives_handle = held.handles.iter().any(|handle| handle == id);
            self.uses[id.0].obstacles.push(Obstacle { span, reason: reason.clone(), gives_handle });
        }
    }
}
