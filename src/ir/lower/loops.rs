//! `while`, and the loops that a collection runs: `foreach`, `map`, `foldLeft` and their like.

use super::Lowering;
use super::calls::Receiver;
use crate::ir::builder::Rounds;
use crate::ir::emitter::Destination;
use crate::ir::resolve::CallSite;
use crate::ir::variables::Value;
use crate::ir::{Assumption, Fork, Input, Op, Place, Step, Ty, Var, Via};
use crate::model::{self, Effect, Family, details};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind, Literal, Role};

/// `1 to 3` and `Seq(a, b)` cannot be empty.
fn has_elements(collection: &Expr) -> bool {
    let Some(call) = collection.as_call() else { return false };
    match (call.receiver.as_ref().map(Expr::as_literal), call.first_argument().and_then(Expr::as_literal)) {
        (Some(Some(Literal::Integer(from))), Some(Literal::Integer(to))) => {
            details::range_has_elements(&call.name, from, to)
        }
        (None, _) => details::lists_elements(&call.name) && call.arguments().any(|argument| !argument.spread),
        _ => false,
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn repeat(&mut self, whole: &'p Expr) {
        let Kind::While { condition, body, body_first } = &whole.kind else { return };
        self.out.builder.open_loop(whole.span, Rounds::Many);
        if *body_first {
            self.expr_into(body, Destination::Nowhere);
        }
        let ways = self.condition(condition);
        self.out.builder.frontier = ways.yes;
        if !body_first {
            self.expr_into(body, Destination::Nowhere);
        }
        self.out.builder.close_loop();
        self.out.builder.frontier = ways.no;
        self.out.builder.fork(Fork::LoopEnd, condition.span, whole.span);
    }

    /// Runs `function` for each element, and returns the type of its results. They go into `results`, if given.
    pub(super) fn each(
        &mut self,
        receiver: &Receiver<'p>,
        function: &'p Expr,
        results: Option<(Var, Via<'p>)>,
        site: CallSite<'p>,
    ) -> Ty<'p> {
        let prepared = self.prepare(function);
        self.visit(receiver, site, |this, element| {
            let arity = function.as_lambda().map_or(1, |lambda| lambda.parameters.len());
            let element = if arity > 1 {
                this.out.flow(element.via(Via::Vague), element.ty, function.span)
            } else {
                element
            };
            let made = match (results, function.as_lambda()) {
                (None, Some(lambda)) => {
                    Value::empty(this.inline(lambda, vec![element; arity], Destination::Nowhere))
                }
                _ => this.apply(function, &prepared, vec![element; arity]),
            };
            if let Some((to, via)) = results {
                this.out.flow_into(to, made.via(via), site.expr.span);
                this.out.variables.detach(to);
            }
            made.ty
        })
    }

    pub(super) fn fold(
        &mut self,
        receiver: &Receiver<'p>,
        function: &'p Expr,
        site: CallSite<'p>,
    ) -> Value<'p> {
        let zero = site.first_argument().map(|zero| self.operand(zero)).unwrap_or_default();
        let (total, prepared) = (self.out.temporary(), self.prepare(function));
        self.out.send(&zero, Destination::Into(total), site.expr.span);
        let ty = self.visit(receiver, site, |this, element| {
            let mut arguments = vec![Value::new(total, zero.ty.clone()), element];
            if details::folds_from_right(site.name) {
                arguments.reverse();
            }
            let next = this.apply(function, &prepared, arguments);
            this.out.emit(Op::Assign { to: total.into(), from: next.var }, site.expr.span);
            next.ty
        });
        Value::new(total, if zero.ty.is_plain_data() && ty != Ty::Unknown { ty } else { zero.ty.or(ty) })
    }

    /// The condition that the receiver has an element, and its value then, if it is an option and the call runs its
    /// function on that.
    fn runs_if(&mut self, receiver: &Receiver<'p>, site: CallSite<'p>) -> Option<(Var, bool)> {
        let effect = model::method_of(Family::Option, site.name, site.arity())?.effect;
        let is_on_element =
            matches!(effect, Effect::Map | Effect::FlatMap | Effect::Each) || details::is_fold(site.name);
        let option = receiver.expr?;
        let inverted = option
            .as_call()
            .filter(|call| details::inverts_presence(&call.name))
            .and_then(|call| call.receiver.as_ref());
        (receiver.value.ty.family() == Family::Option && is_on_element)
            .then(|| (self.presence(inverted.unwrap_or(option)), inverted.is_none()))
    }

    /// The loop over a collection. It cannot end before it has visited the broadcast, if that is an element.
    pub(super) fn visit(
        &mut self,
        receiver: &Receiver<'p>,
        site: CallSite<'p>,
        body: impl FnOnce(&mut Self, Value<'p>) -> Ty<'p>,
    ) -> Ty<'p> {
        let (whole, head) =
            (site.expr.span, receiver.expr.map_or(site.expr.span, |collection| collection.span));
        let rounds = match receiver.value.ty.family() {
            Family::Option => Rounds::One,
            Family::Unknown if site.role() != Role::Generator => Rounds::PerhapsMany,
            _ => Rounds::Many,
        };
        let presence = self.runs_if(receiver, site);
        let cursor = self.out.flow(receiver.value.via(Via::Copy), Ty::Unknown, head).var;
        self.out.builder.open_loop(whole, rounds);
        let mut ends = self.out.builder.split(presence, head);
        let element = cursor.map(|cursor| {
            let element = self.out.temporary();
            self.out.variables.derive(element, Input { var: cursor, via: Via::Unwrap(Step::Element) });
            self.out.emit(Op::Next { cursor, element, single: rounds == Rounds::One }, head);
            element
        });
        let element = Value { var: element, ty: receiver.value.ty.element() };
        let ty = self.assuming(presence.into_iter().collect(), |this| body(this, element));
        let builder = &mut self.out.builder;
        builder.emit(Op::Pass, Span::at(whole.end));
        // A function that never returns may be a partial one, which matches none of the elements.
        if receiver.expr.is_some_and(has_elements) && !builder.frontier.is_empty() {
            ends.clear();
        }
        ends.extend(&builder.frontier);
        builder.close_loop();
        builder.frontier = ends;
        if let Some(cursor) = cursor {
            builder.emit(Op::Assume(Assumption::Absent(Place::from(cursor))), head);
        }
        builder.fork(Fork::LoopEnd, head, whole);
        ty
    }
}
