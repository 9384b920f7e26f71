//! `while`, and the loops that a collection runs: `foreach`, `map`, `foldLeft` and their like.

use super::Lowering;
use super::calls::Receiver;
use crate::infer::{CallSite, Ty};
use crate::ir::builder::Rounds;
use crate::ir::emitter::Destination;
use crate::ir::variables::Value;
use crate::ir::{Assumption, Fork, Input, Op, Place, Step, Var, Via};
use crate::model::control::{self, Test};
use crate::model::{self, Effect, Family, details};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind, Literal, Role};
use crate::syntax::with_stack;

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

/// The number that `1 to n` or `xs.indices` starts with.
fn first_index(collection: &Expr) -> Option<i64> {
    let call = collection.as_call()?;
    match call.receiver.as_ref()?.as_literal() {
        Some(Literal::Integer(first)) => Some(first),
        _ => details::counts_from_zero(&call.name).then_some(0),
    }
}

impl<'p> Lowering<'_, 'p> {
    /// Notes which of `arms`, the ways where `condition` holds and fails, may be taken in a loop's last round alone.
    /// Arithmetic is not followed, so any test of the loop's progress may single that round out:
    ///
    /// ```scala
    /// for (i <- 0 to last) { …; if (i == last) b.destroy() }
    /// while (pages.hasNext) { …; if (!pages.hasNext) b.destroy() }
    /// ```
    pub(super) fn note_last_round(&mut self, condition: &'p Expr, arms: [Option<&'p Expr>; 2]) {
        if self.out.builder.current_loop().is_some() {
            let marked = arms.into_iter().zip(self.singles_out(condition)).filter(|&(_, is_last)| is_last);
            self.out.builder.graph.last_rounds.extend(marked.filter_map(|(arm, _)| Some(arm?.span)));
        }
    }

    /// Whether the round may be the last where `condition` holds, and where it fails.
    fn singles_out(&self, condition: &'p Expr) -> [bool; 2] {
        let condition = condition.peeled();
        if let Some(var) = self.scopes.var_named(condition) {
            let definition = self.out.variables[var].definition;
            return definition.map_or([false; 2], |it| with_stack(|| self.singles_out(it)));
        }
        let Some((call, left)) = condition.as_call().and_then(|it| Some((it, it.receiver.as_ref()?))) else {
            return [false; 2];
        };
        let of = |operand| with_stack(|| self.singles_out(operand));
        let is_outer = self.scopes.var_named(left).is_some_and(|var| !self.out.builder.is_of_round(var));
        let is_source = is_outer && self.family_named(left) != Some(Family::Option);
        match (control::test(&call.name, call.arity()), call.first_argument()) {
            (Some(Test::Not), _) => {
                let [holds, fails] = of(left);
                [fails, holds]
            }
            (Some(Test::And | Test::Or), Some(right)) => {
                let (left, right) = (of(left), of(right));
                [left[0] || right[0], left[1] || right[1]]
            }
            (Some(Test::Empty), _) => [is_source, false],
            (test, None) => {
                [false, is_source && (test == Some(Test::NotEmpty) || details::has_next(&call.name))]
            }
            (test, Some(right)) if self.counts_rounds(left, right) || self.counts_rounds(right, left) => {
                let is_order = call.name.starts_with(['<', '>']);
                [is_order || test == Some(Test::Same), is_order || test == Some(Test::Different)]
            }
            _ => [false; 2],
        }
    }

    /// `counter` is a `var` or a loop's own variable, perhaps with an offset, and `bound` is not its first value.
    fn counts_rounds(&self, counter: &'p Expr, bound: &'p Expr) -> bool {
        let offset = counter.as_call().filter(|call| matches!(call.name.as_str(), "+" | "-"));
        let counter = offset.and_then(|call| call.receiver.as_ref()).unwrap_or(counter);
        self.scopes.var_named(counter.peeled()).is_some_and(|var| {
            let variable = &self.out.variables[var];
            let is_first = offset.is_none()
                && self.first_index.is_some_and(|first| bound.as_literal() == Some(Literal::Integer(first)));
            let is_element = variable.definition.is_none() && self.out.builder.is_of_round(var);
            variable.mutable || (is_element && !is_first)
        })
    }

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

    /// Runs `function` for each element, and puts its results into `results`, if given.
    pub(super) fn each(
        &mut self,
        receiver: &Receiver<'p>,
        function: &'p Expr,
        results: Option<(Var, Via<'p>)>,
        site: CallSite<'p>,
    ) {
        let prepared = self.prepare(function);
        self.visit(receiver, site, |this, element| {
            let arity = function.as_lambda().map_or(1, |lambda| lambda.parameters.len());
            let element = if arity > 1 {
                this.out.flow(element.via(Via::Vague), element.ty, function.span)
            } else {
                element
            };
            if let (None, Some(lambda)) = (results, function.as_lambda()) {
                return this.inline(lambda, vec![element; arity], Destination::Nowhere);
            }
            let made = this.apply(function, &prepared, vec![element; arity]);
            if let Some((to, via)) = results {
                this.out.flow_into(to, made.via(via), site.expr.span);
                this.out.variables.detach(to);
            }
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
        self.visit(receiver, site, |this, element| {
            let mut arguments = vec![Value::new(total, zero.ty.clone()), element];
            if details::folds_from_right(site.name) {
                arguments.reverse();
            }
            let next = this.apply(function, &prepared, arguments);
            this.out.emit(Op::Assign { to: total.into(), from: next.var }, site.expr.span);
        });
        Value::new(total, self.ty(site))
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
        body: impl FnOnce(&mut Self, Value<'p>),
    ) {
        let (whole, head) =
            (site.expr.span, receiver.expr.map_or(site.expr.span, |collection| collection.span));
        let rounds = match receiver.value.ty.family() {
            Family::Option => Rounds::One,
            Family::Unknown if site.role() != Role::Generator => Rounds::PerhapsMany,
            _ => Rounds::Many,
        };
        let presence = self.runs_if(receiver, site);
        let cursor = self.out.flow(receiver.value.via(Via::Copy), Ty::UNKNOWN, head).var;
        self.out.builder.open_loop(whole, rounds);
        let mut ends = self.out.builder.split(presence, head);
        let element = cursor.map(|cursor| {
            let element = self.out.temporary();
            self.out.variables.derive(element, Input { var: cursor, via: Via::Unwrap(Step::Element) });
            self.out.emit(Op::Next { cursor, element, single: rounds == Rounds::One }, head);
            element
        });
        let element = Value { var: element, ty: receiver.value.ty.element() };
        let outer = std::mem::replace(&mut self.first_index, receiver.expr.and_then(first_index));
        self.assuming(presence.into_iter().collect(), |this| body(this, element));
        self.first_index = outer;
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
    }
}
