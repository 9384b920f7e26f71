//! The proof's memory: a frame for each call that is followed, and a cell for each variable of a frame.
//!
//! A cell only grows. It holds all that its variable ever holds, whatever the order of the assignments, so an alias
//! or a closure that was made before a store sees that store in the next pass.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::{BroadcastId, Value};
use crate::semantic::{LocalId, Locals, Owner};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId(usize);

impl FrameId {
    /// The member under proof, with its lambdas.
    pub const ROOT: FrameId = FrameId(0);
}

/// The address of a part of the tree.
pub type Address = *const ();

pub fn address<T>(part: &T) -> Address {
    std::ptr::from_ref(part).cast()
}

#[derive(Clone)]
pub struct Frame<'p> {
    pub owner: Owner<'p>,
    pub locals: Rc<Locals<'p>>,
    /// The function or class that runs in it, and that one's span.
    pub code: (Address, Span),
    /// For a local `def`, the frame whose variables it captures.
    pub enclosing: Option<FrameId>,
    pub caller: Option<FrameId>,
    /// The call in the member under proof that led here.
    pub entry: Option<Span>,
    /// A broadcast that is made here is this one, because the entry is the call of a factory.
    pub makes: Option<BroadcastId>,
}

impl<'p> Frame<'p> {
    /// A frame that nothing calls.
    pub fn root(owner: Owner<'p>, locals: Rc<Locals<'p>>, code: (Address, Span)) -> Self {
        Frame { owner, locals, code, enclosing: None, caller: None, entry: None, makes: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell {
    Local(FrameId, LocalId),
    This(FrameId),
    /// The result of a function, or the running total of a fold.
    Result(FrameId, Address),
}

/// What a frame is made for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Caller {
    /// One call, as it is made in one frame.
    Call(FrameId, Address),
    /// Every call that this place in the member under proof leads to.
    Place(Span),
}

pub struct Store<'p> {
    frames: Vec<Frame<'p>>,
    /// The frames by their caller and their code.
    calls: FxHashMap<(Caller, Address), FrameId>,
    cells: FxHashMap<Cell, Value<'p>>,
    /// Some cell has grown in this pass.
    pub has_grown: bool,
}

impl<'p> Store<'p> {
    pub fn new(root: Frame<'p>) -> Self {
        Store {
            frames: vec![root],
            calls: FxHashMap::default(),
            cells: FxHashMap::default(),
            has_grown: false,
        }
    }

    pub fn frame(&self, id: FrameId) -> &Frame<'p> {
        &self.frames[id.0]
    }

    pub fn frames(&self) -> &[Frame<'p>] {
        &self.frames
    }

    /// `id`, its caller, and so on.
    pub fn stack(&self, id: FrameId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(id), |&inner| self.frame(inner).caller)
    }

    /// The frame in which `caller` runs `code`. A recursive call gets the frame that is already running it.
    pub fn enter(&mut self, caller: Caller, code: Address, make: impl FnOnce() -> Frame<'p>) -> FrameId {
        let runs_it = |&id: &FrameId| id != FrameId::ROOT && self.frame(id).code.0 == code;
        if let Caller::Call(calling, _) = caller
            && let Some(running) = self.stack(calling).find(runs_it)
        {
            return running;
        }
        *self.calls.entry((caller, code)).or_insert_with(|| {
            self.frames.push(make());
            FrameId(self.frames.len() - 1)
        })
    }

    /// The cell of `local`, as code in `frame` sees it.
    pub fn local(&self, mut frame: FrameId, local: LocalId) -> Cell {
        let scope = self.frame(frame).locals.get(local).scope;
        while let Frame { enclosing: Some(outer), code: (_, span), .. } = self.frame(frame) {
            if span.contains(scope) {
                break;
            }
            frame = *outer;
        }
        Cell::Local(frame, local)
    }

    pub fn this(&self, frame: FrameId) -> Value<'p> {
        let outermost = std::iter::successors(Some(frame), |&inner| self.frame(inner).enclosing).last();
        let own = self.cells.get(&Cell::This(outermost.unwrap_or(frame)));
        own.cloned().unwrap_or_else(|| Value::instance_of(self.frame(frame).owner))
    }

    pub fn get(&self, cell: Cell) -> Value<'p> {
        self.cells.get(&cell).cloned().unwrap_or_default()
    }

    /// Lets the cell hold `value` too, and says whether it grew.
    pub fn add(&mut self, cell: Cell, value: &Value<'p>) -> bool {
        let known = self.cells.entry(cell).or_default();
        let joined = known.join(value);
        let grows = joined != *known;
        *known = joined;
        self.has_grown |= grows;
        grows
    }

    /// The variables of the member under proof, and what they hold.
    pub fn root_locals(&self) -> impl Iterator<Item = (LocalId, &Value<'p>)> {
        self.cells.iter().filter_map(|(cell, value)| match cell {
            Cell::Local(FrameId::ROOT, local) => Some((*local, value)),
            _ => None,
        })
    }
}
