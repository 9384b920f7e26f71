//! Runs a function argument as part of the calling function: for a collection, or for a loan helper.

use super::invoke::{Passed, Receiver, accepts, parameter_for};
use super::{Lowering, ReturnEffect, Target, Value};
use crate::ir::{AliasKind, Callee, Op, Path, SiteKind, Var};
use crate::model::{Family, Ty};
use crate::semantic::Member;
use crate::syntax::tree::{Call, Expr, Function, Passing};

impl<'p> Lowering<'_, 'p> {
    /// A helper that makes a broadcast, lends it to a lambda, and releases it. The lambda runs here.
    pub(super) fn loan(
        &mut self,
        callee: &Callee<'p>,
        function: &'p Function,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Option<Value<'p>> {
        let last = call.lists.last()?.len().checked_sub(1)?;
        let argument = call.arguments().last()?;
        let lambda = argument.value.as_lambda()?;
        let taken_by = parameter_for(function, (call.lists.len() - 1, last), argument.name.as_deref())?;
        let (position, verb) =
            self.callees.return_effects(callee).into_iter().find_map(|effect| match effect {
                ReturnEffect::Loan { parameter, position, verb } if parameter == taken_by => {
                    Some((position, verb))
                }
                _ => None,
            })?;
        let others: Vec<_> = call
            .arguments()
            .filter(|other| !std::ptr::eq(*other, argument))
            .map(|other| self.expr(&other.value))
            .collect();
        self.expose(&others, expr.span);
        let (handle, result) = (self.temporary(), self.temporary());
        let span = expr.span.up_to(call.name_span.end);
        let name = lambda
            .parameters
            .get(position)
            .map(|parameter| parameter.name())
            .filter(|name| !name.starts_with('_'));
        self.add_site(SiteKind::Lent(verb), vec![(Path::new(), AliasKind::Handle)], handle, name, span);
        let mut arguments = vec![Value::default(); lambda.parameters.len().max(position + 1)];
        arguments[position] = Value { var: Some(handle), ty: Ty::of(Family::Broadcast) };
        let ty = self.inline(lambda, arguments, Target::Into(result));
        self.builder.emit(Op::Release(handle, verb), span);
        Some(Value { var: Some(result), ty })
    }

    /// Evaluates a function argument ahead of the loop that calls it, unless it is a lambda or a method.
    pub(super) fn prepare(&mut self, function: &'p Expr) -> Option<Value<'p>> {
        let is_code = function.as_lambda().is_some()
            || self.function_named(function).is_some()
            || !self.methods_named(function).is_empty();
        (!is_code).then(|| self.expr(function))
    }

    /// The methods that `f` or `Helpers.f` names.
    fn methods_named(&self, function: &'p Expr) -> Vec<Member<'p>> {
        let symbols = self.callees.symbols();
        let mut members = match (function.as_name(), function.as_call()) {
            (Some(name), _) if self.scopes.get(name).is_none() => symbols.enclosing_members(self.owner, name),
            (_, Some(call)) if call.lists.is_empty() => {
                let object = call
                    .receiver
                    .as_ref()
                    .and_then(Expr::as_name)
                    .filter(|name| name.starts_with(char::is_uppercase));
                object
                    .and_then(|name| symbols.object(self.owner, name))
                    .map(|owner| symbols.members(owner, &call.name))
                    .unwrap_or_default()
            }
            _ => Vec::new(),
        };
        members.retain(|member| {
            member.signature().is_some_and(|signature| {
                !accepts(signature, 0) || signature.parameters.iter().any(|p| p.passing == Passing::Repeated)
            })
        });
        members
    }

    /// Calls a function argument here and now.
    pub(super) fn apply(
        &mut self,
        function: &'p Expr,
        prepared: Option<Value<'p>>,
        arguments: Vec<Value<'p>>,
    ) -> Value<'p> {
        if let Some(lambda) = function.as_lambda() {
            let result = self.temporary();
            let ty = self.inline(lambda, arguments, Target::Into(result));
            return Value { var: Some(result), ty };
        }
        let passed = arguments
            .into_iter()
            .enumerate()
            .map(|(index, value)| Passed { value, position: (0, index), written: None })
            .collect();
        if let Some(id) = self.function_named(function) {
            return self.invoke_local(id, passed, None, function);
        }
        if let [member] = self.methods_named(function)[..] {
            let this = Value { var: function.as_name().map(|_| Var::THIS), ty: Ty::Unknown };
            let (receiver, ty) = (Receiver { value: this, expr: None }, self.callees.type_of(member));
            return self.invoke(
                Callee::Member(member),
                member.signature(),
                receiver,
                passed,
                ty,
                None,
                function,
            );
        }
        let value = prepared.unwrap_or_else(|| self.expr(function));
        let ty = if let Ty::Function(result) = &value.ty { Ty::clone(result) } else { Ty::Unknown };
        if function.as_name() == Some("println") {
            return Value::empty(Ty::SCALAR);
        }
        self.invoke(Callee::Unknown, None, Receiver { value, expr: None }, passed, ty, None, function)
    }

    /// Runs the body of a lambda as part of this function. A `return` in it leaves this function.
    pub(super) fn inline(
        &mut self,
        lambda: &'p Function,
        arguments: Vec<Value<'p>>,
        target: Target,
    ) -> Ty<'p> {
        let scope = self.scopes.open();
        let mut arguments = arguments.into_iter();
        for parameter in &lambda.parameters {
            let value = arguments.next().unwrap_or_default();
            let ty = parameter.declared.as_ref().map(Ty::declared).unwrap_or_default().or(value.ty);
            self.destructure(
                &parameter.pattern,
                Value { var: value.var, ty },
                lambda.span.up_to(lambda.span.start),
            );
        }
        let ty = lambda.body.as_ref().map(|body| self.into(body, target)).unwrap_or_default();
        self.scopes.close(scope);
        ty
    }
}
