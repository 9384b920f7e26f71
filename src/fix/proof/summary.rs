//! The result of the proof, and the questions that a fix asks of it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::obstacle::{Obstacle, Reason};
use super::record::{Record, Release};
use super::store::{Address, FrameId, address};
use super::value::{BroadcastId, Broadcasts, Evaluation, Handle, Instance, Ownership, Shape, Value};
use crate::ir::Step;
use crate::model::Family;
use crate::semantic::{Declaration, LocalId, Locals, Owner};
use crate::source::Span;
use crate::syntax::tree::{Binder, Expr, Parameter};

pub struct Proof<'p> {
    /// The call that makes each broadcast.
    calls: Vec<Span>,
    record: Record,
    locals: Rc<Locals<'p>>,
    variables: FxHashMap<LocalId, Value<'p>>,
    fields: FxHashMap<(FrameId, Address), Value<'p>>,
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
        locals: Rc<Locals<'p>>,
        variables: FxHashMap<LocalId, Value<'p>>,
        fields: FxHashMap<(FrameId, Address), Value<'p>>,
    ) -> Self {
        let mut holders = vec![Vec::new(); calls.len()];
        for (&local, value) in &variables {
            value.held().iter().for_each(|BroadcastId(id)| holders[id].push(local));
        }
        Proof { calls, record, locals, variables, fields, holders }
    }

    pub fn locals(&self) -> &Locals<'p> {
        &self.locals
    }

    /// The calls that may stop a context.
    pub fn stops(&self) -> &[Span] {
        &self.record.stops
    }

    /// The calls that release something which the member did not make.
    pub fn foreign_releases(&self) -> &[Span] {
        &self.record.foreign_releases
    }

    /// `call` releases a handle, or tests or gathers some, each time that it was seen to run.
    pub fn is_on_handles(&self, call: &Expr) -> bool {
        self.record.on_handles.get(&address(call)) == Some(&true)
    }

    /// The calls that made the broadcasts which a release of `path` in a variable may reach.
    pub fn reached_by(&self, variable: LocalId, path: &[Step]) -> Vec<Span> {
        let reached = self.handle_in(variable, path).map(|handle| handle.of).unwrap_or_default();
        reached.iter().map(|BroadcastId(id)| self.calls[id]).collect()
    }

    /// The handle at `path` in a variable, if every value there is one, and releasing it computes nothing.
    fn handle_in(&self, variable: LocalId, path: &[Step]) -> Option<Handle<'p>> {
        let part = path.iter().try_fold(self.variables.get(&variable)?, |value, step| {
            match (&value.shape, step) {
                (Shape::Tuple(parts), Step::Index(index)) => parts.get(*index),
                (
                    Shape::Known {
                        family: Family::Collection | Family::Option,
                        evaluation: Evaluation::Strict | Evaluation::StrictAsMade,
                        element,
                    },
                    Step::Element,
                ) => Some(&**element),
                (Shape::Instance(instance), Step::Field(name)) => self.case_field(instance, name),
                _ => None,
            }
        })?;
        match &part.shape {
            Shape::Handle(handle) => Some(handle.clone()),
            // An object with a clean-up method is a handle of what it owns.
            Shape::Instance(object) if !object.owned.is_empty() => {
                let ownership = if object.may_be_null { Ownership::OwnOrNull } else { Ownership::Own };
                Some(Handle { of: object.owned.clone(), ownership, content: Rc::default() })
            }
            _ => None,
        }
    }

    /// A field of a case class that any code can read, and none can assign.
    fn case_field(&self, instance: &Instance<'p>, name: &str) -> Option<&Value<'p>> {
        let header = instance.class.header();
        let is_plain =
            |it: &&Parameter| it.name() == name && it.list == 0 && !it.mutable && !it.modifiers.restricted;
        let field = header
            .parameters
            .iter()
            .find(is_plain)
            .filter(|_| header.modifiers.case && !instance.may_be_null)?;
        if let [frame] = instance.constructors[..] { self.fields.get(&(frame, address(field))) } else { None }
    }

    /// The class of the object in a variable, if the proof saw it made.
    pub fn class_in(&self, variable: LocalId) -> Option<Owner<'p>> {
        if let Shape::Instance(object) = &self.variables.get(&variable)?.shape {
            Some(object.class)
        } else {
            None
        }
    }

    pub fn is_collection(&self, variable: LocalId) -> bool {
        self.variables
            .get(&variable)
            .is_some_and(|value| matches!(value.family(), Family::Collection | Family::Iterator))
    }

    /// The calls that made the handles which a variable may have.
    pub fn handles_in(&self, variable: LocalId) -> Vec<Span> {
        let handles = self.variables.get(&variable).map(Value::handles).unwrap_or_default();
        handles.iter().map(|BroadcastId(id)| self.calls[id]).collect()
    }

    pub fn ownership(&self, variable: LocalId, path: &[Step]) -> Ownership {
        self.handle_in(variable, path).map_or(Ownership::Foreign, |handle| handle.ownership)
    }

    /// What happens to the broadcasts that `sites` make, and on any other that a release of `variable` may reach.
    /// They are to be released in the block whose statements are `scope`.
    pub fn summary(&self, sites: &[Span], variable: Option<(LocalId, &[Step])>, scope: Span) -> UseSummary {
        let mut summary = UseSummary::default();

        let mut broadcasts = Vec::new();
        for &site in sites {
            match self.calls.binary_search_by_key(&site.end, |call| call.end) {
                Ok(id) if self.record.uses[id].is_guessed && !self.record.uses[id].is_confirmed => {
                    summary.obstacles.push(Obstacle::to_any_release(site, Reason::PerhapsNotSparks))
                }
                Ok(id) if self.record.uses[id].is_made => broadcasts.push(BroadcastId(id)),
                _ => summary.obstacles.push(Obstacle::to_any_release(site, Reason::Unmodelled)),
            }
        }
        let others = variable.and_then(|(local, path)| self.handle_in(local, path)).map(|handle| handle.of);
        let broadcasts = broadcasts.into_iter().collect::<Broadcasts>().with(&others.unwrap_or_default());
        for id in broadcasts.iter() {
            let uses = &self.record.uses[id.0];
            summary.obstacles.extend(uses.obstacles.iter().cloned());
            let cached = uses.cached_at.filter(|_| !uses.is_uncached);
            summary.obstacles.extend(cached.map(|span| Obstacle::to_destroy(span, Reason::Cached)));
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
            let (variable, value) = (self.locals.get(local), &self.variables[&local]);
            let span = variable
                .uses
                .iter()
                .copied()
                .find(|&span| scope.contains(span))
                .unwrap_or(self.declaration(local));
            let gives_handle = value.handles().iter().any(|handle| handle == id);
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
        self.locals.get(local).declared_at()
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
            let holder = self.locals.get(local);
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
            let reason = Reason::StillHeld(self.locals.get(local).name.to_owned());
            return Some(Obstacle::to_destroy(self.declaration(local), reason));
        }
        let around = summary.in_hand.iter().find(|call| call.contains(assignment));
        around.map(|&span| Obstacle::to_destroy(span, Reason::Unmodelled))
    }
}
