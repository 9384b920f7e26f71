//! What the text of a closure shows without a graph of it: where it runs, what it changes, what it returns.

use super::closures::function_of;
use super::{Lowering, Value};
use crate::ir::{Input, Job, Op, Step, Var, Via};
use crate::model::{self, Effect, Family, Ty};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind, Role, Verb};

/// The variable at the start of `a.b(c).d`.
fn root_name(mut expr: &Expr) -> Option<&str> {
    while let Some(call) = expr.as_call() {
        match &call.receiver {
            Some(Expr { kind: Kind::This, .. }) | None => return Some(&call.name),
            Some(receiver) => expr = receiver,
        }
    }
    expr.as_name()
}

fn is_release(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Call(call) if matches!(call.role, Role::Release(_)))
}

/// The value of `body` has a part that passes `test`, there or through a `val`.
fn yields<'e>(body: &'e Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
    let (mut names, mut found) = (Vec::new(), false);
    body.walk(&mut |expr| {
        let is_named = |part: &Expr| part.as_name().is_some_and(|name| names.contains(&name));
        found |= match &expr.kind {
            Kind::Let(binding) => {
                names.extend(binding.pattern.name().filter(|_| binding.value.as_ref().is_some_and(test)));
                return false;
            }
            Kind::Block(block) => block.statements.last().is_some_and(is_named),
            Kind::Tuple(parts) => parts.iter().any(is_named) || test(expr),
            Kind::Call(call) => call.arguments().any(|argument| is_named(&argument.value)) || test(expr),
            _ => test(expr),
        };
        !found
    });
    found
}

/// The names that `body` assigns or adds to.
fn changed_names(body: &Expr) -> Vec<&str> {
    let mut names = Vec::new();
    body.walk(&mut |expr| {
        match &expr.kind {
            Kind::Assign { target, .. } => names.extend(root_name(target)),
            Kind::Call(call) if super::collections::adds(call) => {
                names.extend(call.receiver.as_ref().and_then(root_name))
            }
            _ => {}
        }
        true
    });
    names
}

impl<'p> Lowering<'_, 'p> {
    /// It makes or destroys a broadcast, or calls a function that may make one.
    pub(super) fn handles_broadcasts(&self, expr: &'p Expr) -> bool {
        let handles = |expr: &Expr| match &expr.kind {
            Kind::Call(call) if call.role == Role::Broadcast => self.may_be_context(call),
            Kind::Call(call) => {
                call.role == Role::Release(Verb::Destroy) || self.callees.is_factory(&call.name)
            }
            Kind::Name(name) => self.callees.is_factory(name),
            _ => false,
        };
        expr.find(handles).is_some()
    }

    /// It does something that a task cannot, so whatever runs it is no RDD.
    pub(super) fn runs_on_driver(&self, lambda: &'p Expr) -> bool {
        let mut found = false;
        lambda.walk(&mut |expr| {
            found |= match &expr.kind {
                Kind::Return(_) => true,
                Kind::Call(call) if call.receiver.is_some() => {
                    let effect =
                        model::method(Family::Unknown, &call.name, call.arity()).map(|method| method.effect);
                    is_release(expr)
                        || matches!(effect, Some(Effect::Action | Effect::Aggregate | Effect::Register))
                }
                _ => false,
            };
            !found && !matches!(expr.kind, Kind::Def(_))
        });
        found || self.handles_broadcasts(lambda)
    }

    /// Whoever keeps a closure that releases a broadcast takes that broadcast over.
    pub(super) fn hand_on_released(&mut self, body: &'p Expr, span: Span) {
        let mut released = Vec::new();
        body.walk(&mut |expr| {
            let Kind::Call(call) = &expr.kind else { return true };
            let releases_each = || call.arguments().any(|argument| argument.value.find(is_release).is_some());
            if let Some(receiver) = call
                .receiver
                .as_ref()
                .filter(|_| is_release(expr) || (call.name == "foreach" && releases_each()))
            {
                let listed = receiver.as_call().filter(|call| call.receiver.is_none());
                released.extend(root_name(receiver));
                released.extend(
                    listed.iter().flat_map(|call| call.arguments()).filter_map(|a| a.value.as_name()),
                );
            }
            true
        });
        let is_handle =
            |var: &Var| !matches!(self.variables[var.0 as usize].ty.family(), Family::Rdd | Family::Dataset);
        let vars: Vec<_> =
            released.into_iter().filter_map(|name| self.named_var(name)).filter(is_handle).collect();
        if !vars.is_empty() {
            self.builder.emit(Op::HandOn(vars), span);
        }
    }

    /// The effects of a closure that someone may run on the driver: what it assigns, stores or starts
    /// perhaps holds what it captured.
    pub(super) fn may_run(&mut self, code: &'p Expr, closure: &Value<'p>) {
        let code = self.function_named(code).map_or(code, |id| self.functions[id].expr);
        let Some(input) = closure.via(Via::Perhaps).filter(|_| code.as_name().is_none()) else { return };
        let free: Vec<_> = code.free_names().into_iter().map(|(name, _)| name).collect();
        let starts = |expr: &Expr| {
            let Kind::Call(call) = &expr.kind else { return false };
            let effect = model::method(Family::Unknown, &call.name, call.arity()).map(|method| method.effect);
            call.name == "Future" || matches!(effect, Some(Effect::Register | Effect::Start | Effect::Output))
        };
        let mut leaves = code.find(starts).is_some();
        for name in changed_names(code).into_iter().filter(|name| free.contains(name)) {
            match self.named_var(name) {
                Some(to) if self.variables[to.0 as usize].ty.is_plain_data() => {}
                Some(to) => _ = self.builder.emit(Op::Flow { to, from: vec![input] }, code.span),
                None => leaves |= self.field_type(name).is_some_and(|ty| !ty.is_plain_data()),
            }
        }
        if leaves && let Some(var) = self.flow([input], Ty::Unknown, code.span).var {
            self.builder.emit(Op::Run(vec![var], Job::Start), code.span);
        }
    }

    /// What the results of a function may hold, as the elements of what is mapped with it.
    ///
    /// A task cannot build work, so its result holds a handle only if it puts one in.
    pub(super) fn results_of(
        &mut self,
        function: &'p Expr,
        closure: &Value<'p>,
        is_task: bool,
    ) -> Option<Input<'p>> {
        let code = self.function_named(function).map_or(function, |id| self.functions[id].expr);
        let body = function_of(code).and_then(|function| function.body.as_ref());
        let is_handle = |part: &Expr| {
            self.local_var(part)
                .is_some_and(|var| self.variables[var.0 as usize].ty.family() == Family::Broadcast)
        };
        let embeds = |part: &Expr| match &part.kind {
            Kind::Tuple(parts) => parts.iter().any(is_handle),
            Kind::New(class) => class.arguments.iter().any(|argument| is_handle(&argument.value)),
            Kind::Call(call)
                if !is_task || call.name == "->" || call.name.starts_with(char::is_uppercase) =>
            {
                let is_work = |part: &Expr| {
                    self.local_var(part).is_some_and(|var| {
                        matches!(
                            self.variables[var.0 as usize].ty.family(),
                            Family::Rdd | Family::Dataset | Family::Udf | Family::Column
                        )
                    })
                };
                call.arguments().any(|argument| is_handle(&argument.value))
                    || call.receiver.iter().any(is_work)
            }
            Kind::Lambda(_) => !is_task,
            _ => false,
        };
        let may_embed = body.map_or(!is_task, |body| {
            is_handle(body) || if is_task { yields(body, &embeds) } else { body.find(embeds).is_some() }
        });
        let results = self.flow(closure.via(Via::Perhaps).filter(|_| may_embed), Ty::Unknown, function.span);
        results.via(Via::Wrap(Step::Element))
    }
}
