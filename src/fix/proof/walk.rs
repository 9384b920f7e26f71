//! The state of the walk: its variables, its fixed point, and what it records.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::held::{BroadcastId, Broadcasts, Held};
use super::record::Record;
use super::{Proof, Reason};
use crate::infer::{Inference, Typed};
use crate::semantic::{Body, LocalId, SyntaxId};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind};

/// The walk may take so many steps, and so many more for each byte of the member.
const STEPS: usize = 200_000;
const STEPS_PER_BYTE: usize = 16;

/// A call that makes a broadcast or a cache. The holders of a cache are the cached value and all that descends from it.
pub struct Source {
    pub span: Span,
    pub is_cache: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell {
    Local(LocalId),
    /// The running total of the fold at this call, or the result of this function.
    Total(SyntaxId),
}

/// One run of a function. A cell holds all that its variable ever holds in that run.
pub struct Frame<'p> {
    pub typed: Arc<Typed<'p>>,
    /// The function. A local one reads the variables outside this span from the frames below.
    pub span: Span,
    /// What its parameters were given.
    pub passed: Vec<Option<Held>>,
    /// What its `return`s give. The member under proof and a lambda have no such value.
    pub returned: Option<Held>,
    /// A broadcast that is made here is this one, because the member under proof has called a factory.
    pub makes: Option<BroadcastId>,
    cells: FxHashMap<Cell, Held>,
    /// The cells that this pass has read.
    read: FxHashSet<Cell>,
    /// One of those has grown since, so another pass is due.
    is_stale: bool,
}

impl<'p> Frame<'p> {
    pub fn new(typed: Arc<Typed<'p>>, span: Span) -> Self {
        Frame {
            typed,
            span,
            passed: Vec::new(),
            returned: None,
            makes: None,
            cells: FxHashMap::default(),
            read: FxHashSet::default(),
            is_stale: false,
        }
    }

    pub fn read(&mut self, cell: Cell) -> Held {
        self.read.insert(cell);
        self.cells.get(&cell).cloned().unwrap_or_default()
    }
}

pub struct Walk<'w, 'p> {
    pub inference: &'w Inference<'p>,
    /// Sorted by their ends.
    pub sources: &'w [Source],
    pub record: Record,
    /// The member under proof comes first.
    pub frames: Vec<Frame<'p>>,
    /// The call in that member which has led to the innermost frame.
    pub entry: Option<Span>,
    /// The code at hand runs on an executor.
    pub is_in_task: bool,
    steps: usize,
}

impl<'w, 'p> Walk<'w, 'p> {
    pub fn prove(inference: &'w Inference<'p>, typed: &Arc<Typed<'p>>, sources: &'w [Source]) -> Proof<'p> {
        let span = typed.body.span();
        let steps = STEPS + STEPS_PER_BYTE * span.len();
        let mut walk = Walk {
            inference,
            sources,
            record: Record::default(),
            frames: Vec::new(),
            entry: None,
            is_in_task: false,
            steps,
        };
        let frame = walk.settle(Frame::new(Arc::clone(typed), span), |walk| {
            walk.record = Record::new(sources.len());
            match &typed.body {
                Body::Function(function) => walk.run_for_any_caller(function),
                Body::Program(statements) => walk.program(statements),
                Body::Initializer(statements) => walk.members(statements.iter().copied(), &Reason::Stored),
                Body::Thunk(expr) => walk.give_away(expr, &Reason::Stored),
            }
        });
        if walk.steps == 0 {
            walk.record.obstruct_all(span, &Reason::Limit);
        }
        let local = |(cell, held)| if let Cell::Local(local) = cell { Some((local, held)) } else { None };
        let variables = frame.cells.into_iter().filter_map(local).collect();
        Proof::new(
            sources.iter().map(|source| source.span).collect(),
            walk.record,
            Arc::clone(typed),
            variables,
        )
    }

    /// Runs `pass` in `frame` until it has read nothing that grew afterwards.
    pub fn settle(&mut self, frame: Frame<'p>, mut pass: impl FnMut(&mut Self)) -> Frame<'p> {
        let ambiguous = frame.typed.owner.file.ambiguous_statement(frame.span);
        self.frames.push(frame);
        loop {
            pass(self);
            let frame = self.frame();
            frame.read.clear();
            if !std::mem::take(&mut frame.is_stale) || self.steps == 0 {
                break;
            }
        }
        // What was walked is only one reading of such code, so it proves nothing.
        if let Some(statement) = ambiguous {
            self.record.obstruct_all(self.place(statement), &Reason::AmbiguousLayout);
        }
        self.frames.pop().expect("it was pushed above")
    }

    pub fn frame(&mut self) -> &mut Frame<'p> {
        self.frames.last_mut().expect("the walk runs in a frame")
    }

    pub fn typed(&self) -> Arc<Typed<'p>> {
        Arc::clone(&self.frames[self.frames.len() - 1].typed)
    }

    pub fn is_in_member(&self) -> bool {
        self.frames.len() == 1
    }

    /// Takes steps from the budget, and says whether any are left.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_sub(steps);
        self.steps > 0
    }

    fn frame_of(&mut self, cell: Cell) -> &mut Frame<'p> {
        let Cell::Local(local) = cell else { return self.frame() };
        let typed = self.typed();
        let has_it = |frame: &Frame| {
            Arc::ptr_eq(&frame.typed, &typed) && frame.span.contains(typed.locals.get(local).scope)
        };
        let depth = self.frames.iter().rposition(has_it).unwrap_or(0);
        &mut self.frames[depth]
    }

    pub fn read(&mut self, cell: Cell) -> Held {
        self.frame_of(cell).read(cell)
    }

    pub fn add(&mut self, cell: Cell, held: &Held) {
        let frame = self.frame_of(cell);
        let known = frame.cells.entry(cell).or_default();
        let joined = known.join(held);
        frame.is_stale |= joined != *known && frame.read.contains(&cell);
        *known = joined;
    }

    /// What code that is kept for later holds, through the variables that it names.
    pub fn captured_by(&mut self, code: &Expr) -> Broadcasts {
        let locals = self.typed().locals.reached_from(code);
        self.spend(locals.len());
        let each: Vec<_> = locals.into_iter().map(|local| self.read(Cell::Local(local)).all()).collect();
        each.iter().flat_map(Broadcasts::iter).collect()
    }

    /// The source that `expr` is the call of.
    pub fn source_at(&self, expr: &Expr) -> Option<BroadcastId> {
        let index = self.sources.binary_search_by_key(&expr.span.end, |source| source.span.end).ok()?;
        let is_call = matches!(expr.kind, Kind::Call(_) | Kind::Name(_) | Kind::New(_));
        let is_it = self.is_in_member()
            && is_call
            && expr.focus(self.frames[0].typed.owner.file.text()) == self.sources[index].span;
        is_it.then_some(BroadcastId(index))
    }

    /// The sources within `span` of the code at hand.
    pub fn sources_within(&self, span: Span) -> Range<usize> {
        let after = |offset| self.sources.partition_point(|source| source.span.end <= offset);
        if self.is_in_member() { after(span.start)..after(span.end) } else { 0..0 }
    }

    /// Where the member under proof is at, when the walk is at `span`.
    pub fn place(&self, span: Span) -> Span {
        self.entry.unwrap_or(span)
    }

    pub fn mention(&mut self, broadcasts: &Broadcasts, span: Span) {
        if self.is_in_member() {
            self.spend(broadcasts.iter().len());
            self.record.each(broadcasts, |uses| uses.mentions.push(span));
        }
    }

    /// The call at `span` has `held` in hand for as long as it runs.
    pub fn hold_during(&mut self, held: &Held, span: Span) {
        self.mention(&held.all(), span);
        if self.is_in_member() {
            self.record.each(&held.all(), |uses| uses.in_hand.push(span));
        }
    }

    pub fn run_job(&mut self, held: &Held, span: Span) {
        let place = self.place(span);
        self.record.each(&held.all(), |uses| uses.jobs.push(place));
    }

    pub fn obstruct(&mut self, held: &Held, span: Span, reason: &Reason) {
        self.record.obstruct(held, self.place(span), reason);
    }

    /// `code` may run later, out of the proof's sight. Returns what it then holds.
    pub fn obstruct_code(&mut self, code: &Expr, span: Span, reason: &Reason) -> Held {
        let held = Held::default().needing(&self.captured_by(code));
        self.mention(held.code(), span);
        self.obstruct(&held, span, reason);
        held
    }

    /// The value of `expr` goes where the proof cannot follow.
    pub fn give_away(&mut self, expr: &'p Expr, reason: &Reason) {
        let held = self.value(expr);
        self.obstruct(&held, expr.span, reason);
    }
}
