//! A call whose callee runs its last argument once: a loan helper, a wrapper such as `timed { … }`, or `Using`.

use super::Lowering;
use super::invoke::{Application, Passed};
use crate::infer::{CallSite, Signature, Ty, positioned};
use crate::ir::builder::Quiet;
use crate::ir::emitter::Destination;
use crate::ir::inspect::Wrapper;
use crate::ir::variables::{Value, all_via};
use crate::ir::{Callee, Op, ReturnEffect, SiteKind, Via};
use crate::model::control::{self, CLOSE};
use crate::model::{self, Effect, Family};
use crate::source::Span;
use crate::syntax::tree::{Expr, Function, Passing, Type, Verb};

impl<'p> Lowering<'_, 'p> {
    /// Lowers a call whose callee runs its last argument once, if it is one.
    pub(super) fn run_in_place(
        &mut self,
        application: &Application<'p>,
        site: CallSite<'p>,
    ) -> Option<Value<'p>> {
        let signature = application.signature?;
        let (position, last) = positioned(site.lists()).last()?;
        let (parameter, code) = (signature.parameter(position)?, &last.value);
        if code.as_lambda().is_none() && signature.parameters[parameter].passing != Passing::ByName {
            return None;
        }
        for effect in self.return_effects(&application.callee) {
            if let (ReturnEffect::Loan { parameter: taker, position, verb }, Some(lambda)) =
                (effect, code.as_lambda())
                && taker == parameter
            {
                return Some(self.loan(lambda, position, verb, site));
            }
        }
        // Only these need it: any other block is followed well enough as a closure.
        let is_context = |argument| {
            let family = self.scopes.var_named(argument).map(|var| self.out.variables[var].ty.family());
            matches!(family, Some(Family::Context | Family::Session))
        };
        let is_given_context = code.as_lambda().is_some() && site.arguments().any(is_context);
        if !is_given_context && !self.needs_graph(code) {
            return None;
        }
        let function = application.callee.function()?;
        let body = if let Callee::Member(member) = application.callee {
            self.inference().body_of(member)
        } else {
            None
        };
        let wrapper = Wrapper::of(
            self.callees,
            body.as_deref().unwrap_or(self.typed),
            function,
            function.parameters[parameter].name(),
        )?;
        let is_given_a_handle = signature
            .type_of(self.symbols(), parameter)
            .parameters()
            .iter()
            .any(|ty| ty.family() == Family::Broadcast);
        let is_worth = !wrapper.closes.is_empty() || self.needs_graph(code);
        (is_worth && !is_given_a_handle).then(|| self.wrap(application.clone(), &wrapper, site))
    }

    /// A helper makes a broadcast, lends it to `lambda` at `position`, and releases it. The lambda runs here.
    fn loan(&mut self, lambda: &'p Function, position: usize, verb: Verb, site: CallSite<'p>) -> Value<'p> {
        let count = site.arguments().count() - 1;
        let others: Vec<_> = site.arguments().take(count).map(|other| self.operand(other)).collect();
        self.out.expose(&others, site.expr.span);
        let (handle, result) = (self.out.temporary(), self.out.temporary());
        let span = site.call.map_or(site.span, |call| site.expr.span.up_to(call.name_span.end));
        let name = lambda
            .parameters
            .get(position)
            .map(|parameter| parameter.name())
            .filter(|name| !name.starts_with('_'));
        self.out.add_handle(SiteKind::Lent(verb), handle, name, span);
        let mut arguments = vec![Value::default(); lambda.parameters.len().max(position + 1)];
        arguments[position] = Value::new(handle, Ty::of(Family::Broadcast));
        self.inline(lambda, arguments, Destination::Into(result));
        self.out.emit(Op::Release(handle, verb), span);
        Value::new(result, self.ty(site))
    }

    /// The last argument runs here, and what the wrapper does with the others follows in a `finally`.
    fn wrap(
        &mut self,
        mut application: Application<'p>,
        wrapper: &Wrapper<'p>,

        site: CallSite<'p>,
    ) -> Value<'p> {
        let (signature, mut arguments) =
            (application.signature, positioned(site.lists()).collect::<Vec<_>>());
        let Some((_, code)) = arguments.pop() else { return Value::default() };
        for (position, argument) in arguments {
            let value =
                self.argument(&argument.value, signature.map(|signature| signature.passing(position)));
            application.passed.push(Passed { value, position, spread: argument.spread });
        }
        application.lists = site.lists().len();
        let passed = application.passed.clone();
        let passed_for = |name: &str| {
            let takes = |it: &&Passed<'p>| {
                signature.and_then(|s| Some(s.parameters[s.parameter(it.position)?].name())) == Some(name)
            };
            passed.iter().find(takes).map(|argument| argument.value.clone())
        };
        let values: Vec<_> = passed.iter().map(|argument| argument.value.clone()).collect();
        let mut inner = Vec::new();
        for argument in wrapper.arguments {
            let known = argument.value.as_name().and_then(passed_for);
            inner
                .push(known.unwrap_or_else(|| {
                    self.out.flow(all_via(&values, Via::Perhaps), Ty::UNKNOWN, site.span)
                }));
        }
        let body = |this: &mut Self| match code.value.as_lambda() {
            Some(_) if code.value.as_lambda().is_some_and(|it| it.parameters.len() == inner.len()) => {
                this.apply(&code.value, &Value::default(), inner)
            }
            _ => this.expr(&code.value),
        };
        let (declared, end) = (application.result.clone(), Span::at(site.expr.span.end));
        let value = self.with_finally(end, body, |this| {
            this.quietly(Quiet::Everything, |this| {
                this.invoke(Application { result: Ty::SCALAR, ..application }, site);
                let closed = wrapper.closes.iter().filter_map(|name| passed_for(name));
                closed.for_each(|resource| this.close(resource, site));
            });
        });
        match wrapper.result {
            _ if declared.is_plain_data() => Value::empty(declared),
            Some(Via::Copy) => value,
            via => self.out.flow(via.and_then(|via| value.via(via)), Ty::UNKNOWN, site.span),
        }
    }

    /// Calls `resource.close()`, if that can release a broadcast or stop a context.
    fn close(&mut self, resource: Value<'p>, site: CallSite<'p>) {
        let members =
            resource.ty.class().map(|class| self.symbols().members(class, CLOSE)).unwrap_or_default();
        let row = model::method(resource.ty.family(), CLOSE, 0);
        if let Some(&member) =
            members.iter().find(|&&it| Signature::of_method(it).is_some_and(|it| it.accepts(0)))
        {
            let application = Application {
                lists: 1,
                result: Ty::SCALAR,
                ..Application::of_method(member, resource.into())
            };
            self.quietly(Quiet::Everything, |this| {
                this.invoke(application, CallSite { name: CLOSE, call: None, ..site })
            });
        } else if row.is_some_and(|row| row.effect == Effect::Stop) {
            self.out.emit(Op::Stop, site.span);
        } else if !resource.ty.family().is_work() {
            // Its `close`, or an implicit `Releasable`, is out of sight and may well release what it holds.
            let held = self.out.flow(resource.via(Via::Handles), Ty::UNKNOWN, site.span);
            self.out.hand_on(&[held], site.span);
        }
    }

    /// `Using.Manager(function)`. A resource that only some paths give it is closed on all.
    pub(super) fn manager(&mut self, function: &'p Expr, site: CallSite<'p>) -> Value<'p> {
        let (manager, prepared) = (self.out.temporary(), self.prepare(function));
        self.managed.insert(manager, Vec::new());
        // A name gives the lambda's parameter the manager as its owner.
        self.out.variables[manager].name = Some("");
        let body = |this: &mut Self| this.apply(function, &prepared, vec![Value::new(manager, Ty::LIBRARY)]);
        self.with_finally(Span::at(site.expr.span.end), body, |this| {
            let resources = this.managed.remove(&manager).unwrap_or_default();
            resources.into_iter().rev().for_each(|resource| this.close(resource, site));
        })
    }

    /// `use(resource)`, if `receiver` is a `Using.Manager`. One that another function opened takes the resource over.
    pub(super) fn manage(&mut self, receiver: &Value<'p>, site: CallSite<'p>) -> Option<Value<'p>> {
        let variable = &self.out.variables[receiver.var?];
        let open = variable.part_of.iter().copied().find(|owner| self.managed.contains_key(owner));
        let is_declared = |ty: &Type| ty.qualifier.last().is_some_and(|it| control::is_manager(it, &ty.name));
        if !control::manages(site.name) || open.is_none() && !variable.declared.is_some_and(is_declared) {
            return None;
        }
        let resource = self.expr(site.first_argument()?);
        match open {
            Some(own) if own >= self.out.builder.first_variable => {
                self.managed.get_mut(&own)?.push(resource.clone())
            }
            _ => self.out.hand_on(std::slice::from_ref(&resource), site.span),
        }
        Some(resource)
    }

    /// `Using.resources(a, b)(f)`
    pub(super) fn using(&mut self, site: CallSite<'p>) -> Value<'p> {
        let resources: Vec<_> =
            site.arguments().take(site.arity()).map(|resource| self.expr(resource)).collect();
        let Some(function) = site.arguments().nth(site.arity()) else { return Value::default() };
        let prepared = self.prepare(function);
        let body = |this: &mut Self| this.apply(function, &prepared, resources.clone());
        self.with_finally(Span::at(site.expr.span.end), body, |this| {
            resources.iter().rev().for_each(|resource| this.close(resource.clone(), site));
        })
    }
}
