//! Picks the function that a call of the project's means, and evaluates the arguments for its parameters.

use super::Lowering;
use super::calls::Receiver;
use super::functions::Runs;
use super::invoke::{Application, Passed};
use crate::ir::resolve::{CallSite, Position, Signature, positioned};
use crate::ir::scopes::FunctionId;
use crate::ir::variables::Value;
use crate::ir::{Called, Callee, Step, Ty, Var, Via, inspect};
use crate::model::Family;
use crate::semantic::Member;
use crate::syntax::tree::{BlockStyle, Expr, Kind, Passing, Role, Verb};

impl<'p> Lowering<'_, 'p> {
    pub(super) fn of_method(&self, member: Member<'p>, receiver: Receiver<'p>) -> Application<'p> {
        let (callee, signature) = (Callee::Member(member), Signature::of_method(member));
        Application { callee, signature, ..Application::unknown(receiver, self.callees.type_of(member)) }
    }

    pub(super) fn of_local(&mut self, id: FunctionId, site: CallSite<'p>) -> Application<'p> {
        let function = self.scopes.signature(id);
        match self.local_callee(id) {
            Callee::Local(graph) => {
                let signature = function.map(|function| Signature::new(self.owner, function));
                let unknown =
                    Application::unknown(Value::new(Var::THIS, Ty::Unknown).into(), graph.result.clone());
                Application { callee: Callee::Local(graph), signature, ..unknown }
            }
            _ => {
                let value = self.capture(self.scopes.function(id).expr, site.expr.span);
                let is_whole = |it: &&_| !Signature::new(self.owner, it).is_partial(site.lists().len());
                let declared = function.filter(is_whole).and_then(|function| function.result.as_ref());
                Application::unknown(value.into(), self.resolver().written(declared))
            }
        }
    }

    /// A call of one of `overloads`. With none that fits, or several, the callee is unknown.
    pub(super) fn call_method(
        &mut self,
        overloads: &[Member<'p>],
        receiver: Receiver<'p>,
        site: CallSite<'p>,
    ) -> Value<'p> {
        let all: Vec<_> =
            overloads.iter().filter_map(|&member| Some((member, Signature::of_method(member)?))).collect();
        let mut fitting = all.clone();
        fitting.retain(|(_, signature)| signature.accepts(site.arity()));
        match (&all[..], &fitting[..]) {
            (_, [(member, _)]) | ([(member, _)], _) if fitting.len() == 1 || site.lists().is_empty() => {
                return self.complete(self.of_method(*member, receiver), site);
            }
            ([_, ..], []) if site.lists().is_empty() => {
                return self.function_value(Application::unknown(receiver, Ty::Unknown), site);
            }
            _ => {}
        }
        // An argument may be by name if any of the overloads takes one so.
        let defers = |it: &&(_, Signature)| it.1.parameters.iter().any(|it| it.passing == Passing::ByName);
        let model = fitting.iter().find(defers).or(fitting.first());
        let passed = self.pass(site, model.map(|&(_, signature)| signature), 0);
        fitting.retain(|&(_, signature)| self.suits(signature, &passed));
        if let Some(call) = self.resolved.get_mut(&std::ptr::from_ref(site.expr))
            && let Called::OneOf(members) = &mut call.called
        {
            *members = fitting.iter().map(|&(member, _)| member).collect();
        }
        let application = match fitting[..] {
            [(member, _)] => self.of_method(member, receiver),
            _ => {
                let types: Vec<_> = fitting.iter().map(|&(member, _)| self.callees.type_of(member)).collect();
                let shared = types.first().filter(|first| types.iter().all(|ty| ty == *first)).cloned();
                let result = receiver.value.ty.result().or(shared.unwrap_or_default());
                Application::unknown(receiver, result)
            }
        };
        self.finish(Application { passed, lists: site.lists().len(), ..application }, site)
    }

    pub(super) fn suits(&self, signature: Signature<'p>, passed: &[Passed<'p>]) -> bool {
        passed
            .iter()
            .all(|argument| signature.suits(self.callees.symbols(), argument.position, &argument.value.ty))
    }

    /// A call of a local function or class, or its bare name.
    pub(super) fn call_local(&mut self, id: FunctionId, site: CallSite<'p>) -> Value<'p> {
        let id = self.resolver().local_overload(id, site);
        let code = self.scopes.function(id).expr;
        let is_called = match &code.kind {
            _ if !site.lists().is_empty() => true,
            Kind::Def(function) => {
                site.role() != Role::MethodValue && !Signature::new(self.owner, function).is_partial(0)
            }
            _ => false,
        };
        if is_called {
            let application = self.of_local(id, site);
            return self.complete(application, site);
        }
        self.record_value(site, &Callee::Unknown);
        let value = self.capture(code, site.expr.span);
        if matches!(code.kind, Kind::Class(_)) { Value { ty: Ty::Unknown, ..value } } else { value }
    }

    /// Evaluates the arguments of `site`, whose first list follows `earlier` others.
    pub(super) fn pass(
        &mut self,
        site: CallSite<'p>,
        signature: Option<Signature<'p>>,
        earlier: usize,
    ) -> Vec<Passed<'p>> {
        let passed = positioned(site.lists()).map(|(position, argument)| {
            let position = Position { list: position.list + earlier, ..position };
            let value =
                self.argument(&argument.value, signature.map(|signature| signature.passing(position)));
            Passed { value, position, spread: argument.spread }
        });
        passed.collect()
    }

    /// `b.destroy()` has no value, so a callee that is given it takes it by name.
    fn is_handle_release(&self, expr: &'p Expr) -> bool {
        let Some(call) = expr.as_call() else { return false };
        let receiver = call.receiver.as_ref().and_then(|receiver| self.scopes.var_named(receiver));
        let is_handle = receiver.is_some_and(|var| self.out.variables[var].ty.family() == Family::Broadcast);
        call.role == Role::Release(Verb::Destroy) || is_handle && matches!(call.role, Role::Release(_))
    }

    /// `passing` is `None` for an unknown callee, which may take a block or a release by name.
    pub(super) fn argument(&mut self, expr: &'p Expr, passing: Option<Option<Passing>>) -> Value<'p> {
        let is_block = matches!(&expr.kind, Kind::Block(block) if block.style != BlockStyle::Implied);
        if let Some(code) = self.scopes.code_of(expr) {
            let value = self.expr(expr);
            self.may_run(code);
            return value;
        } else if !passing
            .map_or(is_block || self.is_handle_release(expr), |passing| passing == Some(Passing::ByName))
        {
            return if passing.flatten().is_some() { self.expr(expr) } else { self.operand(expr) };
        } else if self.needs_graph(expr) || inspect::has_release(expr) {
            // The block may run now, later or never, so what it makes or releases is not this function's.
            let closure = self.closure(expr, Runs::Sometime);
            self.may_run(expr);
            return self.out.flow(closure.via(Via::Perhaps), Ty::Unknown, expr.span);
        }
        let (value, closure) = (self.operand(expr), self.holder_of(expr, expr.span));
        if passing.is_none() {
            self.out.expose(&[closure], expr.span);
            return value;
        }
        let inputs = value.via(Via::Copy).into_iter().chain(closure.via(Via::Wrap(Step::Thunk)));
        self.out.flow(inputs, Ty::Unknown, expr.span)
    }
}
