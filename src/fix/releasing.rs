//! Tells a statement that only releases broadcasts. Any other must not move into a `finally`, where it would also
//! run after a failure.

use super::proof::Proof;
use crate::model::{self, Family, trusted};
use crate::semantic::{Declaration, Locals, Member, Owner, Symbols, Term};
use crate::syntax::tree::{Binder, Call, Expr, Function, Kind, Literal, Passing, Type};

/// A release is followed through so many helpers.
const MAX_DEPTH: usize = 4;

pub fn only_releases<'p>(
    symbols: &Symbols<'p>,
    owner: Owner<'p>,
    proof: &Proof<'p>,
    statement: &'p Expr,
) -> bool {
    Code { symbols, owner, proof, locals: proof.locals(), depth: 0 }.is_inert(statement)
}

#[derive(Clone, Copy)]
struct Code<'s, 'p> {
    symbols: &'s Symbols<'p>,
    owner: Owner<'p>,
    locals: &'s Locals<'p>,
    depth: usize,
    proof: &'s Proof<'p>,
}

impl<'p> Code<'_, 'p> {
    /// It has no effect but a release.
    fn is_inert(self, expr: &'p Expr) -> bool {
        let parts_are_inert = || {
            let mut all = true;
            expr.each_child(&mut |part| all = all && crate::syntax::with_stack(|| self.is_inert(part)));
            all
        };
        match &expr.kind {
            Kind::Name(name) => self.is_inert_name(name, expr),
            Kind::Call(call) if call.receiver.is_none() => {
                self.is_inert_name(&call.name, expr) && parts_are_inert()
            }
            Kind::Call(call) => {
                match call.receiver.as_ref().and_then(|receiver| self.methods_of(receiver, &call.name)) {
                    Some(methods) => {
                        self.are_inert(&methods) && call.arguments().all(|it| self.is_inert(&it.value))
                    }
                    None => self.is_on_handles(call, expr) && parts_are_inert(),
                }
            }
            Kind::Literal(_)
            | Kind::Block(_)
            | Kind::If { .. }
            | Kind::Lambda(_)
            | Kind::Tuple(_)
            | Kind::Typed(..) => parts_are_inert(),
            _ => false,
        }
    }

    /// The call tests, gathers or releases handles. Only the proof knows that its receiver is no RDD or pool,
    /// which have methods of the same names.
    fn is_on_handles(self, call: &'p Call, expr: &'p Expr) -> bool {
        let is_null_test = trusted::inspects_any_object(&call.name)
            && call.first_argument().and_then(Expr::as_literal) == Some(Literal::Null);
        let takes_function = trusted::is_run_for_effect(&call.name);
        (is_null_test || self.proof.is_on_handles(expr))
            && call.arguments().all(|it| !takes_function || self.is_written_out(&it.value))
    }

    /// `function` is a lambda, or names code that `is_inert` reads.
    fn is_written_out(self, function: &'p Expr) -> bool {
        let Some(local) = self.locals.named_by(function).map(|local| self.locals.get(local)) else {
            return function.as_lambda().is_some() || function.as_name().is_some();
        };
        matches!(local.declaration, Declaration::Statement(Expr { kind: Kind::Def(_), .. }))
            || (local.assignments.is_empty() && local.initial_value().and_then(Expr::as_lambda).is_some())
    }

    fn is_inert_name(self, name: &'p str, user: &'p Expr) -> bool {
        let Some(local) = self.locals.resolve(user, name) else {
            return match self.symbols.resolve_term(self.owner, user.span.start, name) {
                Term::Members(_, members) => self.are_inert(&members),
                Term::Library(path) => {
                    matches!(model::class(path.name()), Some(Family::Collection | Family::Option))
                }
                _ => false,
            };
        };
        let deeper = Code { depth: self.depth + 1, ..self };
        let has_inert_body = |function: &'p Function| {
            self.depth < MAX_DEPTH && function.body.iter().all(|body| deeper.is_inert(body))
        };
        let is_called = matches!(&user.kind, Kind::Call(call) if !call.lists.is_empty());
        match self.locals.get(local).declaration {
            _ if !self.locals.namesakes(local).is_empty() => false,
            Declaration::Statement(Expr { kind: Kind::Def(function), .. }) => has_inert_body(function),
            Declaration::Statement(Expr { kind: Kind::Let(binding), .. }) => {
                match binding.value.as_ref().and_then(Expr::as_lambda) {
                    Some(function) => has_inert_body(function),
                    None => !is_called && binding.binder != Binder::Lazy,
                }
            }
            Declaration::Parameter(parameter) => {
                let is_function = parameter.declared.as_ref().is_some_and(|ty| ty.name == Type::FUNCTION);
                !is_called && !is_function && parameter.passing != Passing::ByName
            }
            _ => !is_called,
        }
    }

    /// The methods called `name` of the object of the project that `receiver` names.
    fn methods_of(self, receiver: &'p Expr, name: &str) -> Option<Vec<Member<'p>>> {
        let (Some(object), None) = (receiver.as_name(), self.locals.named_by(receiver)) else { return None };
        let Term::Object(object) = self.symbols.resolve_term(self.owner, receiver.span.start, object) else {
            return None;
        };
        Some(self.symbols.members(object, name))
    }

    fn are_inert(self, methods: &[Member<'p>]) -> bool {
        let is_inert = |method: &Member<'p>| {
            method.function().is_some_and(|function| {
                let locals = Locals::of_function(function);
                let code = Code { owner: method.owner, locals: &locals, depth: self.depth + 1, ..self };
                self.symbols.overrides(method.owner, *method, &function.name).is_empty()
                    && function.body.iter().all(|body| code.is_inert(body))
            })
        };
        self.depth < MAX_DEPTH && !methods.is_empty() && methods.iter().all(is_inert)
    }
}
