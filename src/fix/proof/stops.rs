//! Finds the calls that may stop the context, after which any release throws.
//!
//! Only resolved calls count. The evaluation of a function lists what it calls on the driver, and the search follows
//! those lists, so code that the `try` does not lead to is never read. Where it is in doubt, a call may stop the context.
//! A finding needs the opposite default, and rests on `analysis/stops.rs`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluator::{Evaluator, Side};
use super::store::{Address, Frame, FrameId, address};
use crate::ir::Calls;
use crate::semantic::{Definition, Locals, Member, Owner, Symbols};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind};

/// The search reads so many functions for one call. Past that, the call may stop the context.
const MAX_FUNCTIONS: usize = 1024;

/// What a call on the driver runs.
#[derive(Clone, Copy)]
pub enum Callee<'p> {
    /// The `stop` of a context, a session, or a value of unknown type.
    Stop,
    /// A method, a `lazy val`, or a field with a function in it.
    Member(Member<'p>),
    /// The statements of a class's body.
    Constructor(Owner<'p>),
}

/// What each piece of the project's code calls. All the proofs in one file share it.
#[derive(Default)]
pub struct CallGraph<'p>(RefCell<FxHashMap<Address, Rc<[Callee<'p>]>>>);

impl<'p> Callee<'p> {
    fn address(self) -> Address {
        match self {
            Callee::Stop => std::ptr::null(),
            Callee::Constructor(class) => address(class.header()),
            Callee::Member(member) => match member.definition {
                Definition::Def(_, signature) => address(signature),
                Definition::Let(binding) => address(binding),
                Definition::Parameter(parameter) => address(parameter),
            },
        }
    }

    /// The statements that it runs, and the class that they stand in.
    fn code(self) -> Option<(Owner<'p>, Vec<&'p Expr>)> {
        match self {
            Callee::Stop => None,
            Callee::Constructor(class) => Some((class, class.initializers())),
            Callee::Member(member) => {
                let (owner, file) = (member.owner, member.owner.file);
                let statement = match member.definition {
                    Definition::Def(..) => super::definition_of(owner, member.function()?)?,
                    Definition::Let(binding) => {
                        file.statements(file.item_at(binding.value.as_ref()?.span.start)?).first()?
                    }
                    Definition::Parameter(_) => return None,
                };
                Some((owner, vec![statement]))
            }
        }
    }
}

impl<'p> CallGraph<'p> {
    pub fn may_stop(&self, symbols: &Symbols<'p>, calls: &Calls, callee: Callee<'p>) -> bool {
        let (mut todo, mut seen) = (VecDeque::from([callee]), FxHashSet::default());
        while let Some(callee) = todo.pop_front() {
            if matches!(callee, Callee::Stop) || seen.len() > MAX_FUNCTIONS {
                return true;
            }
            if seen.insert(callee.address()) {
                let mut known = self.0.borrow_mut();
                todo.extend(
                    known
                        .entry(callee.address())
                        .or_insert_with(|| callees_of(symbols, calls, callee))
                        .iter(),
                );
            }
        }
        // Nothing that was seen leads to a stop, so no later search needs to go past it.
        self.0.borrow_mut().extend(seen.into_iter().map(|code| (code, Rc::default())));
        false
    }
}

fn callees_of<'p>(symbols: &Symbols<'p>, calls: &Calls, callee: Callee<'p>) -> Rc<[Callee<'p>]> {
    let Some((owner, statements)) = callee.code() else { return Rc::default() };
    let Some(span) = statements.iter().map(|it| it.span).reduce(Span::cover) else { return Rc::default() };
    let function = if let Kind::Def(function) = &statements[0].kind { Some(&**function) } else { None };
    let locals = function.map_or_else(|| Locals::of_members(&statements), Locals::of_function);
    let mut evaluator =
        Evaluator::new(symbols, calls, &[], Frame::root(owner, locals, (callee.address(), span)));
    let is_settled = evaluator.settle(|evaluator| match function {
        Some(function) => evaluator.run_for_any_caller(function, statements[0]),
        None => evaluator.members(&statements),
    });
    if !is_settled {
        return Rc::new([Callee::Stop]);
    }
    evaluator.record.calls.iter().map(|&(_, callee)| callee).collect()
}

impl<'p> Evaluator<'_, 'p> {
    /// Notes that the code at `span` runs `callee`. A task has no context to stop.
    pub fn note_call(&mut self, span: Span, callee: Callee<'p>) {
        if self.side == Side::Driver && self.typing_depth == 0 {
            self.record.calls.push((self.place(span), callee));
        }
    }

    /// The function or the `lazy val` at `code`, in the member under proof, makes its calls where it is used.
    pub fn note_calls_of(&mut self, code: Span, frame: FrameId, used_at: Span) {
        if frame == FrameId::ROOT && !self.place(used_at).contains(code) {
            let inside = self.record.calls.iter().filter(|(span, _)| code.contains(*span));
            let mut callees: Vec<_> = inside.map(|&(_, callee)| callee).collect();
            self.spend(self.record.calls.len() / 8);
            callees.sort_by_key(|callee| callee.address());
            callees.dedup_by_key(|callee| callee.address());
            callees.into_iter().for_each(|callee| self.note_call(used_at, callee));
        }
    }
}
