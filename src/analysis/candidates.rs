//! Tells from a function's tree that it gives its caller no broadcast, which saves lowering it and all that it calls.
//!
//! Most functions that make a broadcast use it up themselves. Each test errs towards yes.

use std::rc::Rc;

use super::factories::Factories;
use super::memo::Memo;
use super::ownership::{elements, pair, runs_its_block};
use crate::model::control::APPLY;
use crate::model::{self, trusted};
use crate::semantic::{Declaration, LocalId, Locals};
use crate::syntax::tree::{Expr, Function, Kind};
use crate::syntax::with_stack;

/// The function names one of the parameters called `takers`, and so may pass something to it.
pub(super) fn may_lend(function: &Function, takers: &[&str]) -> bool {
    let names_one = |expr: &Expr| {
        let called = expr.as_call().filter(|call| call.receiver.is_none()).map(|call| call.name.as_str());
        expr.as_name().or(called).is_some_and(|name| takers.contains(&name))
    };
    function.body.iter().any(|body| body.find(names_one).is_some())
}

/// Some part of the function's result may pass [`super::ownership::Ownership::is_own_result`]. A field of the result
/// counts only if that `may_be_object`.
pub(super) fn may_return_own(function: &Function, factories: &Factories, may_be_object: bool) -> bool {
    let Some(body) = &function.body else { return false };
    let (locals, variables) = (Locals::of_members(&[body]), Memo::default());
    Search { factories, may_be_object, locals, variables }.may_be_own(body)
}

struct Search<'f, 'p> {
    factories: &'f Factories,
    may_be_object: bool,
    locals: Rc<Locals<'p>>,
    variables: Memo<LocalId, bool>,
}

impl<'p> Search<'_, 'p> {
    /// It is a local function, class or object.
    fn is_definition(&self, id: LocalId) -> bool {
        matches!(self.locals.get(id).declaration, Declaration::Statement(it) if !matches!(it.kind, Kind::Let(_)))
    }

    /// A call of the local `id` may be that of a factory, though it does not have a factory's name.
    fn may_be_factory(&self, id: LocalId) -> bool {
        let names_local = |expr: &'p Expr| {
            expr.last_name()
                .or(expr.as_call().map(|it| &*it.name))
                .is_some_and(|name| self.locals.resolve(expr, name).is_some())
        };
        match self.locals.get(id).initial_value().map(Expr::peeled) {
            Some(value) if value.as_lambda().is_some() || names_local(value) => true,
            Some(value) => self.factories.may_make(value),
            None => self.is_definition(id),
        }
    }

    fn variable(&self, id: LocalId) -> bool {
        let may_be_own = || match self.locals.get(id).declaration {
            Declaration::Statement(Expr { kind: Kind::Let(binding), .. }) => {
                binding.value.as_ref().is_none_or(|value| self.may_be_own(value))
            }
            _ => self.is_definition(id),
        };
        self.variables.get(id, may_be_own).unwrap_or(true)
    }

    fn may_be_own(&self, expr: &'p Expr) -> bool {
        let expr = expr.peeled();
        let may_be_own = |part: &'p Expr| with_stack(|| self.may_be_own(part));
        match &expr.kind {
            _ if self.factories.may_make(expr) => true,
            Kind::Throw(_) | Kind::Return(_) => true,
            Kind::Name(name) => match self.locals.named_by(expr) {
                Some(local) => self.variable(local),
                None => model::class(name).is_some(),
            },
            Kind::Block(block) => block.statements.last().is_none_or(may_be_own),
            Kind::If { then, otherwise: Some(otherwise), .. } => may_be_own(then) && may_be_own(otherwise),
            Kind::Match { cases, .. } => cases.iter().all(|case| may_be_own(&case.body)),
            Kind::Try(attempt) => may_be_own(&attempt.body),
            Kind::Tuple(parts) => parts.iter().any(may_be_own),
            Kind::New(class) => self.may_be_object && class.arguments.iter().any(|it| may_be_own(&it.value)),
            Kind::Call(call) => {
                let applied = call.receiver.as_ref().filter(|_| call.name == APPLY);
                let object = call.receiver.as_ref().and_then(|it| self.locals.named_by(it));
                let takes_part = self.may_be_object || runs_its_block(call);
                self.factories.has_apply()
                    || self.locals.resolve(expr, &call.name).is_some_and(|id| self.may_be_factory(id))
                    || object.is_some_and(|id| {
                        self.is_definition(id) || (applied.is_some() && self.may_be_factory(id))
                    })
                    || applied.is_some_and(may_be_own)
                    || pair(call).is_some_and(|parts| parts.into_iter().any(may_be_own))
                    || (takes_part && call.arguments().any(|argument| may_be_own(&argument.value)))
                    || (trusted::forces(&call.name) && call.receiver.as_ref().is_some_and(may_be_own))
                    || elements(call).is_some_and(|made| made.into_iter().all(may_be_own))
            }
            _ => false,
        }
    }
}
