//! The result of the proof, and the questions that a fix asks of it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Ownership;
use super::held::{BroadcastId, Broadcasts, Held};
use super::obstacle::{Obstacle, Reason};
use super::record::{CacheCall, Record, Release};
use crate::infer::{Strictness, Typed};
use crate::ir::Step;
use crate::model::Family;
use crate::semantic::{Declaration, LocalId, Locals};
use crate::source::Span;
use crate::syntax::tree::{Binder, Expr};

pub struct Proof<'p> {
    /// The call that makes each broadcast.
    calls: Vec<Span>,
    record: Record,
    typed: Arc<Typed<'p>>,
    variables: FxHashMap<LocalId, Held>,
    /// For each broadcast, the variables that hold it.
    holders: Vec<Vec<LocalId>>,
}

/// What happens to some broadcasts that one block is to release.
#[derive(Default)]
pub struct UseSummary {
    /// In the order of the source. With none, nothing holds them past the last of `mentions`.
    pub obstacles: Vec<Obstacle>,
    pub mentions: Vec<Span>,
    /// Those in the block.
    pub jobs: Vec<Span>,
    pub releases: Vec<Release>,
    /// The driver reads a value, or a job runs a task that does.
    pub is_read: bool,
    /// The calls that cache a Dataset which holds one of them, and those that unpersist such a Dataset.
    pub cached: Vec<CacheCall>,
    pub uncached: Vec<CacheCall>,
    in_hand: Vec<Span>,
    holders: Vec<LocalId>,
}

impl UseSummary {
    pub fn is_held_by(&self, variable: LocalId) -> bool {
        self.holders.contains(&variable)
    }

    /// The number of its entries, which is what it cost to gather.
    pub fn size(&self) -> usize {
        self.obstacles.len() + self.mentions.len() + self.holders.len()
    }
}

impl<'p> Proof<'p> {
    pub(super) fn new(
        calls: Vec<Span>,
        record: Record,
        typed: Arc<Typed<'p>>,
        variables: FxHashMap<LocalId, Held>,
    ) -> Self {
        let mut holders = vec![Vec::new(); calls.len()];
        for (&local, value) in &variables {
            value.all().iter().for_each(|BroadcastId(id)| holders[id].push(local));
        }

        Proof { calls, record, typed, variables, holders }
    }

    pub fn locals(&self) -> &Locals<'p> {
        &self.typed.locals
    }

    /// The calls that made the broadcasts which a closure in the plan of the cache at `site` is sure to name.
    pub fn broadcasts_in_plan(&self, site: Span) -> Vec<Span> {
        let cache = self.calls.binary_search_by_key(&site.end, |call| call.end).ok();
        let broadcasts = cache.iter().flat_map(|&id| self.record.uses[id].in_plan.iter());
        broadcasts.map(|BroadcastId(id)| self.calls[id]).collect()
    }

    /// The variable has a number, a string or a truth.
    pub fn is_scalar(&self, variable: LocalId) -> bool {
        self.typed.local_type(variable).sure().family() == Family::Scalar
    }

    /// No type is a member of the variable's value, as `graph.Node` is of `graph`.
    pub fn has_no_type_members(&self, variable: LocalId) -> bool {
        let ty = self.typed.local_type(variable).sure();
        !ty.is_unknown() && ty.class().is_none() && !ty.is_library()
    }

    /// The calls that made the broadcasts which a release of `path` in a variable may reach.
    pub fn reached_by(&self, variable: LocalId, path: &[Step]) -> Vec<Span> {
        let reached = self.handle_in(variable, path).map(|held| held.handles.clone()).unwrap_or_default();
        reached.iter().map(|BroadcastId(id)| self.calls[id]).collect()
    }

    /// What a variable holds, if it has a handle at `path`, and to reach that computes nothing.
    fn handle_in(&self, variable: LocalId, path: &[Step]) -> Option<&Held> {
        let part =
            path.iter().try_fold(self.typed.local_type(variable), |ty, step| match (ty.family(), step) {
                (_, Step::Index(index)) => Some(ty.part(*index)),
                (Family::Collection | Family::Option, Step::Element)
                    if ty.strictness != Strictness::PerhapsLazy =>
                {
                    Some(ty.element())
                }
                _ => None,
            })?;
        let held = self.variables.get(&variable)?;
        (part.sure().family() == Family::Broadcast && (path.is_empty() || held.code().is_empty()))
            .then_some(held)
    }

    pub fn is_collection(&self, variable: LocalId) -> bool {
        matches!(self.typed.local_type(variable).family(), Family::Collection | Family::Iterator)
    }

    pub fn ownership(&self, variable: LocalId, path: &[Step]) -> Ownership {
        self.handle_in(variable, path).map_or(Ownership::Foreign, |handle| handle.ownership)
    }

    /// What happens to the broadcasts that `sites` make, and to any other that a release of `variable` may reach.
    /// They are to be released in the block whose statements are `scope`.
    pub fn summary(&self, sites: &[Span], variable: Option<(LocalId, &[Step])>, scope: Span) -> UseSummary {
        let mut summary = UseSummary::default();

        let mut broadcasts = Vec::new();
        for &site in sites {
            match self.calls.binary_search_by_key(&site.end, |call| call.end) {
                Ok(id) if self.record.uses[id].is_made => broadcasts.push(BroadcastId(id)),
                _ => summary.obstacles.push(Obstacle::to_any_release(site, Reason::Unmodelled)),
            }
        }
        let others =
            variable.and_then(|(local, path)| self.handle_in(local, path)).map(|held| held.handles.clone());
        let broadcasts = broadcasts.into_iter().collect::<Broadcasts>().with(&others.unwrap_or_default());
        for id in broadcasts.iter() {
            let uses = &self.record.uses[id.0];
            summary.obstacles.extend(uses.obstacles.iter().cloned());
            summary.is_read |= uses.is_read_on_driver || (uses.is_read_in_task && !uses.jobs.is_empty());
            summary.cached.extend(&uses.cached);
            summary.uncached.extend(&uses.uncached);
            summary.mentions.extend(uses.mentions.iter().filter(|&&span| scope.contains(span)));
            let is_deferred = |job: Span| self.record.deferred.iter().any(|code| code.contains(job));
            summary.jobs.extend(uses.jobs.iter().filter(|&&span| scope.contains(span) && !is_deferred(span)));
            summary.releases.extend(&uses.releases);
            summary.in_hand.extend(&uses.in_hand);
            summary.holders.extend(&self.holders[id.0]);
            summary.obstacles.extend(self.ways_out(id, scope));
        }
        summary.obstacles.sort_by_key(|obstacle| (obstacle.span.end, obstacle.span.len()));
        summary
    }

    /// Where a holder of the broadcast leaves `scope`: in an outer variable, or as the value of the block.
    fn ways_out(&self, id: BroadcastId, scope: Span) -> Vec<Obstacle> {
        let uses = &self.record.uses[id.0];
        let mut outer: Vec<_> =
            self.holders[id.0].iter().filter(|&&local| !scope.contains(self.declaration(local))).collect();
        outer.sort_unstable();
        let outliving = outer.into_iter().map(|&local| {
            let (variable, value) = (self.typed.locals.get(local), &self.variables[&local]);
            let span = variable
                .uses
                .iter()
                .copied()
                .find(|&span| scope.contains(span))
                .unwrap_or(self.declaration(local));
            let gives_handle = value.handles.iter().any(|handle| handle == id);
            Obstacle {
                gives_handle,
                ..Obstacle::to_destroy(span, Reason::Outlives(variable.name.to_owned()))
            }
        });
        let mut found: Vec<_> = outliving.collect();
        let is_carried = uses.carried_by.is_some_and(|widest| widest.contains(scope));
        if is_carried || (found.is_empty() && uses.mentions.iter().any(|&span| !scope.contains(span))) {
            found.push(Obstacle::to_destroy(Span::at(scope.end), Reason::Returned));
        }
        found
    }

    fn declaration(&self, local: LocalId) -> Span {
        self.typed.locals.get(local).declared_at()
    }

    /// What may still hold the old value of `variable` after `assignment`, the last of `chain`, has replaced it.
    pub fn holder_across(
        &self,
        summary: &UseSummary,
        variable: LocalId,
        chain: &[&'p Expr],
    ) -> Option<Obstacle> {
        let assignment = chain.last()?.span;
        let is_later = |local: LocalId, mention: Span| {
            let repeats =
                |outer: &&&Expr| outer.may_repeat() && !outer.span.contains(self.declaration(local));
            mention.end > assignment.end
                || chain.iter().find(repeats).is_some_and(|outer| outer.span.contains(mention))
        };
        let is_live = |&&local: &&LocalId| {
            let holder = self.typed.locals.get(local);
            // A `lazy val` may be read above its own definition.
            let is_eager = matches!(holder.declaration, Declaration::Statement(it) if matches!(it.binder(), Some(Binder::Val | Binder::Var)));
            let is_made_later = is_eager
                && holder.initial_value().is_some()
                && self.declaration(local).start >= assignment.end;
            local != variable
                && holder.scope.contains(assignment)
                && !is_made_later
                && holder.uses.iter().any(|&mention| is_later(local, mention))
        };
        if let Some(&local) = summary.holders.iter().filter(is_live).min() {
            let reason = Reason::StillHeld(self.typed.locals.get(local).name.to_owned());
            return Some(Obstacle::to_destroy(self.declaration(local), reason));
        }
        let around = summary.in_hand.iter().find(|call| call.contains(assignment));
        around.map(|&span| Obstacle::to_destroy(span, Reason::Unmodelled))
    }
}
