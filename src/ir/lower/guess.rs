//! Chooses a row of the method table for a receiver whose type is not known.

use super::closures::Runs;
use super::graph_builder::Quiet;
use super::invoke::Receiver;
use super::library::{all_via, batches, vars};
use super::{Lowering, Value};
use crate::ir::{Job, Via};
use crate::model::{self, Effect, Family, Method, Ty};
use crate::source::Span;
use crate::syntax::tree::{Call, Expr};

impl<'p> Lowering<'_, 'p> {
    /// A method of a receiver whose type is not known, going by the method's name and its arguments.
    pub(super) fn guess(
        &mut self,
        mut receiver: Receiver<'p>,
        name: &'p str,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        let (span, row) = (self.focus(expr), |family| model::method(family, name, call.arity()));
        let lambda =
            call.arguments().map(|argument| &argument.value).find(|value| value.as_lambda().is_some());
        if let Some(method) = row(Family::Unknown) {
            return self.library(method, receiver, call, expr);
        } else if model::is_operator(name) {
            return self.operator(receiver, name, call, expr);
        } else if matches!(receiver.value.ty, Ty::Function(_) | Ty::Tuple(_))
            || (lambda.is_none() && matches!(name, "apply" | "transform"))
        {
            return self.unlisted(receiver, name, call, expr);
        }
        let local = row(Family::Collection).or(row(Family::Option));
        let is_telling =
            |method: &Method| !matches!(method.effect, Effect::Inspect | Effect::Other | Effect::Transform);
        let remote = [Family::Rdd, Family::Dataset, Family::DStream, Family::Graph]
            .into_iter()
            .find_map(|family| row(family).filter(is_telling));
        match (local, remote) {
            (Some(method), _)
                if super::collections::adds(call)
                    || lambda.is_some_and(|lambda| self.runs_on_driver(lambda)) =>
            {
                // An iterator or a future would run it later.
                let captured = lambda
                    .filter(|_| method.effect != Effect::Each)
                    .map(|lambda| self.holder_of(lambda, span));
                self.expose(&Vec::from_iter(captured), span);
                self.collection(method, receiver, call, expr)
            }
            (Some(local), _) => self.either(local, remote, &receiver, call, span),
            (None, Some(method))
                if method.effect.is_action() && !(call.lists.is_empty() && receiver.value.var.is_none()) =>
            {
                self.action(method, Job::Guessed, &receiver, call, span)
            }
            (None, Some(method))
                if matches!(
                    method.effect,
                    Effect::Lazy | Effect::Shuffle | Effect::Project | Effect::Batch
                ) =>
            {
                receiver.value.ty = Ty::Unknown;
                let values = self.operands(&receiver, call, batches(method, &receiver));
                let is_foreign = |value: &&Value| {
                    !matches!(value.ty, Ty::Function(_) | Ty::Of(Family::Udf | Family::Column, _))
                };
                let foreign: Vec<_> = values[..values.len() - 1].iter().filter(is_foreign).cloned().collect();
                self.expose(&foreign, span);
                self.work(method, values, call, span)
            }
            (None, Some(method)) if !method.effect.is_action() => self.library(method, receiver, call, expr),
            _ => self.unlisted(receiver, name, call, expr),
        }
    }

    /// A method that collections have, and that RDDs may have too.
    fn either(
        &mut self,
        local: Method,
        remote: Option<Method>,
        receiver: &Receiver<'p>,
        call: &'p Call,
        span: Span,
    ) -> Value<'p> {
        let mut values = self.arguments(call, Runs::Sometime);
        for (argument, value) in
            call.arguments().zip(&values).filter(|(argument, _)| argument.value.as_lambda().is_some())
        {
            self.may_run(&argument.value, value);
        }
        let is_action = remote.is_some_and(|method| method.effect.is_action());
        let mut held = all_via(&values, Via::Perhaps);
        held.extend(receiver.value.via(Via::Vague));
        values.push(receiver.value.clone());
        if is_action {
            let is_selection = call.lists.is_empty() && local.effect != Effect::Each;
            let quiet = if is_selection { Quiet::Everything } else { Quiet::Nothing };
            self.quietly(quiet, |this| this.run(vars(&values), Job::Guessed, span));
            // `rdds.reduce(_ union _)` and `rdds.head` return work; an RDD's own `reduce` does not.
            let joins_work = |part: &Expr| {
                part.as_call().is_some_and(|call| {
                    matches!(
                        call.name.as_str(),
                        "++" | "union" | "unionAll" | "unionByName" | "join" | "zip" | "withColumn"
                    )
                })
            };
            let has_lambda = call.arguments().any(|argument| argument.value.as_lambda().is_some());
            if has_lambda && !call.arguments().any(|argument| argument.value.find(joins_work).is_some()) {
                held = all_via(&values, Via::Contents);
            }
        } else if remote.is_none() {
            self.expose(&values[..values.len() - 1], span);
        }
        let ty = match (remote, local.result) {
            (_, Family::Scalar) => Ty::SCALAR,
            (None, Family::Collection) if call.lists.is_empty() && call.name.starts_with("to") => {
                Ty::of(Family::Collection)
            }
            _ => Ty::Unknown,
        };
        self.flow(held, ty, span)
    }
}
