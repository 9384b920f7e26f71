//! The loops that a collection runs: `foreach`, `map`, `foldLeft` and their like.

use super::invoke::Receiver;
use super::{Lowering, Target, Value};
use crate::ir::{Assumption, Fork, Op, Place, Var, Via};
use crate::model::{self, Family, Ty};
use crate::source::Span;
use crate::syntax::tree::{Call, Expr, Literal, Role};

/// `1 to 3` and `Seq(a, b)` cannot be empty.
fn has_elements(collection: &Expr) -> bool {
    let Some(call) = collection.as_call() else { return false };
    let bounds =
        (call.receiver.as_ref().and_then(Expr::as_literal), call.first_argument().and_then(Expr::as_literal));
    match (call.name.as_str(), bounds) {
        ("to", (Some(Literal::Integer(from)), Some(Literal::Integer(to)))) => from <= to,
        ("until", (Some(Literal::Integer(from)), Some(Literal::Integer(to)))) => from < to,
        (name, _) => {
            let is_literal =
                call.receiver.is_none() && model::class(name) == Some(Family::Collection) && name != "Range";
            is_literal && call.arguments().any(|argument| !argument.spread)
        }
    }
}

impl<'p> Lowering<'_, 'p> {
    /// Runs `function` for each element, sends its results into `to`, and returns their type.
    pub(super) fn each(
        &mut self,
        receiver: &Receiver<'p>,
        function: &'p Expr,
        to: Option<Var>,
        via: Via<'p>,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Ty<'p> {
        let prepared = self.prepare(function);
        self.visit(receiver, call, expr, |this, element| {
            let arity = function.as_lambda().map_or(1, |lambda| lambda.parameters.len());
            let element = if arity > 1 {
                this.flow(element.via(Via::Vague), element.ty, function.span)
            } else {
                element
            };
            let made = match (to, function.as_lambda()) {
                (None, Some(lambda)) => {
                    Value::empty(this.inline(lambda, vec![element; arity], Target::Nowhere))
                }
                _ => this.apply(function, prepared, vec![element; arity]),
            };
            if let (Some(to), Some(input)) = (to, made.via(via)) {
                this.builder.emit(Op::Flow { to, from: vec![input] }, expr.span);
            }
            made.ty
        })
    }

    pub(super) fn fold(
        &mut self,
        receiver: &Receiver<'p>,
        function: &'p Expr,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        let zero = call.first_argument().map(|zero| self.expr(zero)).unwrap_or_default();
        let (total, prepared) = (self.temporary(), self.prepare(function));
        self.send(&zero, Target::Into(total), expr.span);
        let ty = self.visit(receiver, call, expr, |this, element| {
            let mut arguments = vec![Value { var: Some(total), ty: zero.ty.clone() }, element];
            if call.name == "foldRight" || call.name == ":\\" {
                arguments.reverse();
            }
            let next = this.apply(function, prepared, arguments);
            this.builder.emit(Op::Assign { to: total.into(), from: next.var }, expr.span);
            next.ty
        });
        Value {
            var: Some(total),
            ty: if zero.ty.is_plain_data() && ty != Ty::Unknown { ty } else { zero.ty.or(ty) },
        }
    }

    /// The loop over a collection. It cannot end before it has visited the broadcast, if that is an element.
    pub(super) fn visit(
        &mut self,
        receiver: &Receiver<'p>,
        call: &'p Call,
        expr: &'p Expr,
        body: impl FnOnce(&mut Self, Value<'p>) -> Ty<'p>,
    ) -> Ty<'p> {
        let (family, head) =
            (receiver.value.ty.family(), receiver.expr.map_or(expr.span, |collection| collection.span));
        let single = family == Family::Option;
        let cursor = self.flow(receiver.value.via(Via::Copy), Ty::Unknown, head).var;
        self.builder.open_loop(expr.span, single);
        let mut ends =
            if receiver.expr.is_some_and(has_elements) { Vec::new() } else { self.builder.frontier.clone() };
        let element = cursor.map(|cursor| {
            let element = self.temporary();
            self.builder.emit(Op::Next { cursor, element, single }, head);
            element
        });
        let ty = body(self, Value { var: element, ty: receiver.value.ty.element() });
        self.builder.emit(Op::Pass, Span::at(expr.span.end));
        ends.extend(&self.builder.frontier);
        if single {
            self.builder.frontier.clear();
        }
        self.builder.close_loop(family != Family::Unknown || call.role == Role::Generator);
        self.builder.frontier = ends;
        if let Some(cursor) = cursor {
            self.builder.emit(Op::Assume(Assumption::Absent(Place::from(cursor))), head);
        }
        self.builder.fork(Fork::LoopEnd, head, expr.span);
        ty
    }
}
