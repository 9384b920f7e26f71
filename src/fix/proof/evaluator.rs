//! The state of the evaluation, its fixed point, and the few things that every rule of it does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::obstacle::Reason;
use super::record::Record;
use super::store::{Address, Frame, FrameId, Store, address};
use super::types;
use super::value::{BroadcastId, Broadcasts, Node, Shape, Value};
use crate::ir::Calls;
use crate::model::caches::ACQUIRES;
use crate::semantic::{Owner, Symbols, TypeKind};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind, Type};

/// The member is evaluated at most so many times.
const MAX_PASSES: usize = 24;
/// The evaluation may take so many steps, and so many more for each byte of the member.
const STEPS: usize = 200_000;
const STEPS_PER_BYTE: usize = 16;

/// Where the code at hand runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Driver,
    Task,
}

/// Whether anything takes the value of an expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wanted {
    /// The value is taken as a type that may be a function's, so a method without brackets may become that function.
    Expected,
    /// The value is taken as it is.
    Value,
    Nothing,
}

/// A call that makes a broadcast or a cache.
pub struct Source {
    pub span: Span,
    pub kind: SourceKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceKind {
    /// `sc.broadcast(…)`
    Broadcast,
    /// A function or a constructor of the project, whose result has a new broadcast.
    Factory,
    /// Its holders are the cached value and all that descends from it.
    Cache,
    /// A call named `broadcast` in a member whose caches are under proof. Its receiver's type says if it is Spark's.
    BesideCache,
}

pub struct Evaluator<'s, 'p> {
    pub symbols: &'s Symbols<'p>,
    pub calls: &'s Calls,
    /// Sorted by their ends.
    pub sources: &'s [Source],
    pub store: Store<'p>,
    pub record: Record<'p>,
    pub frame: FrameId,
    pub side: Side,
    /// Where a `return` goes: the innermost `def` of the code at hand.
    pub returns_to: Option<(Address, Wanted)>,
    /// The functions that were made in this pass, with the target of their `return`s.
    pub closures: Vec<(Node<'p>, FrameId)>,
    /// The project's classes that the code makes objects of. A value of unknown type may be one of those.
    pub constructed: Vec<Owner<'p>>,
    pub return_targets: FxHashMap<(Address, FrameId), Option<(Address, Wanted)>>,
    /// The code that was evaluated in this pass with what its parameters now hold.
    pub evaluated: FxHashSet<(Address, FrameId, Side, Wanted)>,
    /// How many calls deep the evaluation is in code that has no holder, and is read for its types alone.
    pub typing_depth: usize,
    steps: usize,
}

impl<'s, 'p> Evaluator<'s, 'p> {
    pub fn new(symbols: &'s Symbols<'p>, calls: &'s Calls, sources: &'s [Source], root: Frame<'p>) -> Self {
        let steps = STEPS + STEPS_PER_BYTE * root.code.1.len();
        Evaluator {
            symbols,
            calls,
            sources,
            store: Store::new(root),
            record: Record::default(),
            frame: FrameId::ROOT,
            side: Side::Driver,
            returns_to: None,
            closures: Vec::new(),
            constructed: Vec::new(),
            return_targets: FxHashMap::default(),
            evaluated: FxHashSet::default(),
            typing_depth: 0,
            steps,
        }
    }

    /// Runs `pass` until no variable gains anything, and says whether that happened within the limits.
    pub fn settle(&mut self, mut pass: impl FnMut(&mut Self)) -> bool {
        for _ in 0..MAX_PASSES {
            (self.record, self.store.has_grown) = (Record::new(self.sources.len()), false);
            self.evaluated.clear();
            pass(self);
            // The body of a function that nothing was seen to call may still run.
            while let Some((code, frame)) = self.closures.pop() {
                if !self.was_evaluated(code.0, frame) {
                    self.give_away(&Shape::Closure { code, frame }.into(), code.0.span, &Reason::Unmodelled);
                }
            }
            if self.steps == 0 {
                return false;
            } else if !self.store.has_grown {
                self.obstruct_ambiguous_code();
                return true;
            }
        }
        false
    }

    /// What was evaluated is only one reading of such code, so it proves nothing.
    fn obstruct_ambiguous_code(&mut self) {
        let place = |frame: &Frame| {
            frame.owner.file.ambiguous_statement(frame.code.1).map(|found| frame.entry.unwrap_or(found))
        };
        if let Some(place) = self.store.frames().iter().find_map(place) {
            self.record.obstruct_all(place, &Reason::AmbiguousLayout);
        }
    }

    fn was_evaluated(&self, code: &Expr, frame: FrameId) -> bool {
        let with = |side, wanted| self.evaluated.contains(&(address(code), frame, side, wanted));
        [Side::Driver, Side::Task].into_iter().any(|side| {
            [Wanted::Expected, Wanted::Value, Wanted::Nothing].into_iter().any(|wanted| with(side, wanted))
        })
    }

    /// Takes steps from the budget, and says whether any are left.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_sub(steps);
        self.steps > 0
    }

    pub fn current(&self) -> &Frame<'p> {
        self.store.frame(self.frame)
    }

    pub fn owner(&self) -> Owner<'p> {
        self.current().owner
    }

    /// Where the member under proof is at, when the evaluation is at `span`.
    pub fn place(&self, span: Span) -> Span {
        self.current().entry.unwrap_or(span)
    }

    /// The broadcast that `expr` makes, if it is one of those under proof.
    pub fn source_at(&self, expr: &Expr) -> Option<BroadcastId> {
        self.made_at(expr).filter(|id| self.sources[id.0].kind != SourceKind::Cache)
    }

    fn made_at(&self, expr: &Expr) -> Option<BroadcastId> {
        if self.frame != FrameId::ROOT {
            return None;
        }
        let name_start =
            if let Kind::Call(call) = &expr.kind { call.name_span.start } else { expr.span.start };
        let index = self.sources.binary_search_by_key(&expr.span.end, |call| call.span.end).ok()?;
        [expr.span.start, name_start].contains(&self.sources[index].span.start).then_some(BroadcastId(index))
    }

    /// `expr` is Spark's own `broadcast`, and makes one of the broadcasts under proof.
    pub fn is_acquire(&self, expr: &Expr) -> bool {
        self.made_at(expr).is_some_and(|id| self.sources[id.0].kind == SourceKind::Broadcast)
    }

    /// `value`, which `expr` yields, as a holder of the cache or the factory's broadcast that `expr` makes.
    pub fn with_source(&mut self, value: Value<'p>, expr: &'p Expr) -> Value<'p> {
        let Some(id) = self.made_at(expr) else { return value };
        let made: Broadcasts = [id].into_iter().collect();
        let holder = match self.sources[id.0].kind {
            SourceKind::Cache => {
                let call = expr.as_call().filter(|call| ACQUIRES.contains(&call.name.as_str()));
                let receiver = call.and_then(|call| self.current().locals.named_by(call.receiver.as_ref()?));
                if let Some(local) = receiver {
                    self.store.add(self.store.local(self.frame, local), &Value::default().needing(&made));
                }
                self.record.uses[id.0].in_plan = value.in_plan.clone();
                value.needing(&made)
            }
            // The broadcast was made by a constructor, or by other code that the proof does not follow.
            SourceKind::Factory if !value.held().iter().any(|held| held == id) => {
                let object = Value::widen([&value, &Shape::Unknown(made.clone()).into()]).needing(&made);
                let reason = match &value.shape {
                    Shape::Instance(instance) => Reason::Class(instance.class.name().to_owned()),
                    _ => Reason::Unmodelled,
                };
                self.obstruct(&object, expr.span, &reason);
                object
            }
            _ => return value,
        };
        self.record.uses[id.0].is_made = true;
        self.mention(&holder, expr.span);
        holder
    }

    /// The broadcasts under proof that are made within `span` of the code at hand.
    pub fn sources_within(&self, span: Span) -> std::ops::Range<usize> {
        if self.frame != FrameId::ROOT {
            return 0..0;
        }
        let after = |offset| self.sources.partition_point(|call| call.span.end <= offset);
        after(span.start)..after(span.end)
    }

    pub fn mention(&mut self, value: &Value<'p>, span: Span) {
        if self.frame == FrameId::ROOT {
            let held = value.held();
            self.spend(held.iter().len());
            self.record.each(&held, |uses| uses.mentions.push(span));
        }
    }

    pub fn run_job(&mut self, broadcasts: &Broadcasts, span: Span) {
        let place = self.place(span);
        self.record.each(broadcasts, |uses| uses.jobs.push(place));
    }

    pub fn obstruct(&mut self, value: &Value<'p>, span: Span, reason: &Reason) {
        self.record.obstruct(value, self.place(span), reason);
    }

    /// `value` goes to code that is not followed, which may call the functions in it and keep their results.
    pub fn give_away(&mut self, value: &Value<'p>, span: Span, reason: &Reason) {
        self.obstruct(value, span, reason);
        match &value.shape {
            Shape::Closure { .. } | Shape::Method(_) => {
                let result = self.apply(value, &[], span, Wanted::Value);
                self.obstruct(&result, span, reason);
            }
            Shape::Tuple(parts) => parts.iter().for_each(|part| self.give_away(part, span, reason)),
            Shape::Known { element, .. } if element.is_function() => self.give_away(element, span, reason),
            _ => {}
        }
    }

    /// What code that is kept for later holds, through the variables that it names and through `this`.
    pub fn captured_by(&mut self, code: &Expr) -> Broadcasts {
        let captures = self.current().locals.captures(code);
        self.spend(captures.locals.len());
        let held = |local| self.store.get(self.store.local(self.frame, local)).held();
        let mut all: Vec<_> = captures.locals.into_iter().map(held).collect();
        if captures.this {
            all.push(self.store.this(self.frame).held());
        }
        all.iter().flat_map(Broadcasts::iter).collect()
    }

    pub fn declared(&self, ty: &'p Type) -> Value<'p> {
        types::declared(self.symbols, self.owner(), ty)
    }

    /// How a value is taken that is declared to have the type `ty`, as written in `owner`.
    pub fn wanted_as(&self, owner: Owner<'p>, ty: Option<&'p Type>) -> Wanted {
        let may_be_function = |ty| {
            types::declared(self.symbols, owner, ty).has_function()
                || self.symbols.resolve_type(owner, ty).kind == TypeKind::Unknown
        };
        if ty.is_some_and(may_be_function) { Wanted::Expected } else { Wanted::Value }
    }

    /// `value`, where the code at hand declares it to have the type `ty`.
    pub fn conform(&mut self, value: Value<'p>, ty: Option<&'p Type>, span: Span) -> Value<'p> {
        let Some(ty) = ty else { return value };
        let declared = self.declared(ty);
        if ty.name == "Unit" {
            Value::scalar()
        } else if types::needs_conversion(&value, &declared) {
            self.give_away(&value, span, &Reason::Unmodelled);
            types::refined(Value::widen([&value]), &declared)
        } else {
            types::refined(value, &declared)
        }
    }

    /// Evaluates `code` in another frame.
    pub fn within<T>(&mut self, frame: FrameId, code: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.frame, frame), self.returns_to);
        let result = code(self);
        (self.frame, self.returns_to) = outer;
        result
    }

    pub fn on<T>(&mut self, side: Side, code: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.side, side);
        let result = code(self);
        self.side = outer;
        result
    }
}
