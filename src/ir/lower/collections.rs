//! What the methods of local collections, options and iterators do with their elements.

use super::closures::Runs;
use super::invoke::Receiver;
use super::{Lowering, Target, Value};
use crate::ir::{AliasKind, Job, Op, Step, Via};
use crate::model::{self, Effect, Family, Method, Ty};
use crate::source::Span;
use crate::syntax::tree::{Call, Expr};

/// The call puts its arguments into its receiver: `xs += x`, `xs :+= x`, `xs.append(x)`.
pub fn adds(call: &Call) -> bool {
    let effect = model::method(Family::Collection, &call.name, call.arity()).map(|method| method.effect);
    let is_compound = model::is_operator(&call.name)
        && call.name.ends_with('=')
        && !call.name.starts_with(['=', '!', '<', '>', '-']);
    !call.lists.is_empty()
        && call.name != "<<"
        && (is_compound || matches!(effect, Some(Effect::Add | Effect::AddAll)))
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn collection(
        &mut self,
        method: Method,
        mut receiver: Receiver<'p>,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        let (span, family) = (self.focus(expr), receiver.value.ty.family());
        let element = receiver.value.ty.element();
        if matches!(method.effect, Effect::Add | Effect::AddAll) {
            return self.add(method.effect == Effect::AddAll, receiver, call, expr);
        }
        if matches!(method.effect, Effect::Remove | Effect::Clear) {
            self.arguments(call, Runs::Sometime);
            let ty = if method.result == Family::Unknown { element } else { Ty::of(method.result) };
            let taken = self.flow(receiver.value.via(Via::Vague), ty, span);
            if let Some(place) = receiver.expr.and_then(|expr| self.place(expr)) {
                self.builder.emit(
                    if method.effect == Effect::Clear { Op::Clear(place) } else { Op::Loosen(place) },
                    span,
                );
            }
            return taken;
        }
        if method.result == Family::Iterator {
            return self.view(method, &receiver.value, call, span);
        }
        if family == Family::Iterator {
            receiver.value = self.consume(&receiver.value, span);
        }
        let function = call.lists.iter().flatten().map(|argument| &argument.value).next_back();
        let lambda = function
            .filter(|function| function.as_lambda().is_some() || self.function_named(function).is_some());
        let result = if family == Family::Unknown { Family::Unknown } else { method.result };
        match (method.effect, function) {
            (Effect::Each, Some(function)) if lambda.is_some() || call.name.starts_with("for") => {
                self.each(&receiver, function, None, Via::Perhaps, call, expr);
                Value::empty(Ty::SCALAR)
            }
            (Effect::Map | Effect::FlatMap, Some(function)) => {
                let to = self.temporary();
                let via = if method.effect == Effect::Map { Via::Wrap(Step::Element) } else { Via::Copy };
                let made = self.each(&receiver, function, Some(to), via, call, expr);
                let element = if method.effect == Effect::Map { made } else { made.element() };
                Value { var: Some(to), ty: Ty::containing(result, element) }
            }
            (Effect::Fold, Some(function)) if call.lists.len() > 1 => {
                self.fold(&receiver, function, call, expr)
            }
            (effect, _) => {
                let mut inputs = Vec::new();
                let mut values = Vec::new();
                for argument in call.arguments().map(|argument| &argument.value) {
                    match lambda {
                        Some(lambda) if std::ptr::eq(lambda, argument) && effect != Effect::Keep => {
                            let to = self.temporary();
                            self.each(&receiver, lambda, Some(to), Via::Vague, call, expr);
                            inputs.push(crate::ir::Input { var: to, via: Via::Copy });
                        }
                        Some(lambda) if std::ptr::eq(lambda, argument) => {
                            _ = self.each(&receiver, lambda, None, Via::Perhaps, call, expr)
                        }
                        _ if effect == Effect::Pick && call.name == "getOrElse" || call.name == "orElse" => {
                            values.push(self.maybe(argument))
                        }
                        _ => values.push(self.expr(argument)),
                    }
                }
                let (own, others, ty) = match effect {
                    Effect::Keep => (Via::Copy, Via::Copy, Ty::containing(result, element)),
                    Effect::With if values.len() == 1 => (
                        Via::Copy,
                        Via::Wrap(Step::Element),
                        Ty::containing(result, element.or(values[0].ty.clone())),
                    ),
                    Effect::Pick if family == Family::Option => (
                        Via::Unwrap(Step::Element),
                        Via::Copy,
                        element.or(values.last().map(|value| value.ty.clone()).unwrap_or_default()),
                    ),
                    Effect::Pick if matches!(element, Ty::Tuple(_)) => (Via::Vague, Via::Vague, Ty::Unknown),
                    Effect::Pick => (Via::Vague, Via::Vague, element),
                    _ => (Via::Vague, Via::Vague, Ty::of(result)),
                };
                inputs.extend(
                    receiver
                        .value
                        .via(own)
                        .into_iter()
                        .chain(values.iter().filter_map(|value| value.via(others))),
                );
                // An argument may bring other elements than the receiver's.
                let ty = if values.iter().any(|value| value.var.is_some())
                    && ty.is_plain_data()
                    && effect != Effect::Each
                {
                    Ty::of(result)
                } else {
                    ty
                };
                self.flow(inputs, ty, span)
            }
        }
    }

    /// An argument that is evaluated only if it is needed.
    fn maybe(&mut self, argument: &'p Expr) -> Value<'p> {
        let passed_by = self.builder.frontier.clone();
        let value = self.expr(argument);
        self.builder.frontier.extend(passed_by);
        value
    }

    /// An iterator or a view, which runs its function when it is read.
    fn view(&mut self, method: Method, receiver: &Value<'p>, call: &'p Call, span: Span) -> Value<'p> {
        let values = self.arguments(call, Runs::Sometime);
        let keeps_shape = method.effect == Effect::Keep;
        let mut inputs: Vec<_> = values.iter().filter_map(|value| value.via(Via::Copy)).collect();
        if matches!(method.effect, Effect::Map | Effect::FlatMap)
            && let Some((function, closure)) = call.first_argument().zip(values.first())
        {
            inputs.extend(self.results_of(function, closure, false));
        }
        inputs.extend(receiver.via(if keeps_shape { Via::Copy } else { Via::Elements }));
        self.flow(
            inputs,
            Ty::containing(Family::Iterator, if keeps_shape { receiver.ty.element() } else { Ty::Unknown }),
            span,
        )
    }

    /// Reads an iterator, and returns what its elements hold.
    fn consume(&mut self, iterator: &Value<'p>, span: Span) -> Value<'p> {
        if let Some(var) = iterator.var {
            self.run(vec![var], Job::Guessed, span);
        }
        self.flow(iterator.via(Via::Contents), iterator.ty.clone(), span)
    }

    pub(super) fn add(
        &mut self,
        all: bool,
        receiver: Receiver<'p>,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        let span = self.focus(expr);
        let values = self.arguments(call, Runs::Sometime);
        let is_keyed = values.len() > 1 || receiver.value.ty.family() != Family::Collection;
        let via = if is_keyed {
            Via::Vague
        } else if all {
            Via::Copy
        } else {
            Via::Wrap(Step::Element)
        };
        let from: Vec<_> = values.iter().filter_map(|value| value.via(via)).collect();
        if from.is_empty()
            || receiver.value.ty.is_plain_data() && receiver.value.ty.family() != Family::Collection
        {
            return receiver.value;
        }
        let place = receiver.expr.and_then(|expr| self.place(expr));
        let vars: Vec<_> = from.iter().map(|input| input.var).collect();
        let is_followed = place.as_ref().is_some_and(|place| !self.variables[place.var.0 as usize].shared);
        if !is_followed && receiver.expr.is_none_or(|expr| self.outlives(expr)) {
            self.builder.emit(Op::HandOn(vars), span);
        } else if receiver.value.ty.family() != Family::Collection {
            self.builder.emit(Op::Expose(vars), span);
        }
        let whole = place.as_ref().filter(|place| place.path.is_empty()).map(|place| place.var);
        let to = whole.or(receiver.value.var).unwrap_or_else(|| self.temporary());
        let ty =
            Ty::containing(receiver.value.ty.family(), receiver.value.ty.element().or(values[0].ty.clone()));
        if receiver.value.ty.is_plain_data()
            || (receiver.value.ty.family() == Family::Collection && !is_keyed && !all)
        {
            self.variables[to.0 as usize].ty =
                if ty.is_plain_data() { Ty::of(Family::Collection) } else { ty };
        }
        self.builder.emit(Op::Flow { to, from }, span);
        // The collection is a part of a variable, which now holds what it does.
        if let Some(place) = place.filter(|place| !place.path.is_empty()) {
            let collection = Value { var: Some(to), ty: Ty::Unknown };
            let wrap = |part: Value<'p>, &step| self.flow(part.via(Via::Wrap(step)), Ty::Unknown, span);
            let owner = place.path.iter().rev().fold(collection, wrap);
            self.send(&owner, Target::Into(place.var), span);
        }
        let is_lookup = call.name == "getOrElseUpdate";
        Value {
            var: Some(to),
            ty: if is_lookup { values[values.len() - 1].ty.clone() } else { receiver.value.ty },
        }
    }

    /// `Seq(a, b)`, `Some(x)`, `Array.fill(n)(x)`, `Iterator.continually(x)`.
    pub(super) fn construct(
        &mut self,
        class: &'p str,
        family: Family,
        method: &str,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        let declared = Ty::applied(class, call.types.iter().map(Ty::declared).collect());
        if family == Family::Iterator && method != "apply" {
            let closures: Vec<_> =
                call.arguments().map(|argument| self.closure(&argument.value, Runs::Sometime)).collect();
            return self.flow(
                closures
                    .iter()
                    .filter_map(|closure| closure.via(Via::Build(AliasKind::Closure)))
                    .collect::<Vec<_>>(),
                declared,
                expr.span,
            );
        }
        if let ("fill" | "tabulate", [sizes, rest]) = (method, &call.lists[..])
            && let [each] = &rest[..]
        {
            sizes.iter().for_each(|size| _ = self.expr(&size.value));
            let to = self.temporary();
            let counter = Receiver { value: Value::empty(Ty::containing(family, Ty::SCALAR)), expr: None };
            let element = self.visit(&counter, call, expr, |this, index| {
                let made = if method == "fill" {
                    this.expr(&each.value)
                } else {
                    this.apply(&each.value, None, vec![index; sizes.len()])
                };
                let from = made.via(Via::Wrap(Step::Element)).into_iter().collect();
                this.builder.emit(Op::Flow { to, from }, expr.span);
                made.ty
            });
            return Value { var: Some(to), ty: declared.or(Ty::containing(family, element)) };
        }
        let values = self.arguments(call, Runs::Sometime);
        let via = |spread| {
            if spread {
                Via::Copy
            } else if method == "apply" {
                Via::Wrap(Step::Element)
            } else {
                Via::Vague
            }
        };
        let inputs: Vec<_> = call
            .arguments()
            .zip(&values)
            .filter_map(|(argument, value)| value.via(via(argument.spread)))
            .collect();
        let is_listed = method == "apply" && call.arguments().all(|argument| !argument.spread);
        let element = values
            .iter()
            .max_by_key(|value| value.var.is_some())
            .filter(|_| is_listed)
            .map(|value| value.ty.clone());
        self.flow(inputs, declared.or(Ty::containing(family, element.unwrap_or_default())), expr.span)
    }
}
