//! Calls of functions that the method table does not have: the project's own, local ones, and unknown ones.

use std::rc::Rc;

use super::Lowering;
use super::calls::Receiver;
use super::functions::Runs;
use crate::ir::builder::Quiet;
use crate::ir::resolve::{CallSite, Position, Signature, positioned};
use crate::ir::scopes::FunctionId;
use crate::ir::variables::{Value, all_via};
use crate::ir::{Callee, Input, Invoke, Op, ReturnEffect, SiteKind, Step, Throws, Ty, Var, Via, inspect};
use crate::model::{Family, guesses};
use crate::semantic::Member;
use crate::syntax::tree::{BlockStyle, Expr, Kind, Passing, Role};

/// An argument, evaluated.
#[derive(Clone)]
pub struct Passed<'p> {
    pub value: Value<'p>,
    pub position: Position<'p>,
    /// `xs: _*`
    pub spread: bool,
}

/// A function with its receiver, and the arguments that it has been given so far.
#[derive(Clone)]
pub struct Application<'p> {
    pub callee: Callee<'p>,
    pub signature: Option<Signature<'p>>,
    pub receiver: Receiver<'p>,
    pub passed: Vec<Passed<'p>>,
    /// How many lists those came in.
    pub lists: usize,
    pub result: Ty<'p>,
}

impl<'p> Application<'p> {
    pub fn unknown(receiver: Receiver<'p>, result: Ty<'p>) -> Self {
        Application {
            callee: Callee::Unknown,
            signature: None,
            receiver,
            passed: Vec::new(),
            lists: 0,
            result,
        }
    }

    fn values(&self) -> Vec<Value<'p>> {
        self.passed.iter().map(|argument| argument.value.clone()).collect()
    }
}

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
        let passed = self.pass(site, fitting.first().map(|&(_, signature)| signature), 0);
        fitting.retain(|&(_, signature)| self.suits(signature, &passed));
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
        let value = self.capture(code, site.expr.span);
        if matches!(code.kind, Kind::Class(_)) { Value { ty: Ty::Unknown, ..value } } else { value }
    }

    /// Gives `application` the arguments of `site`.
    pub(super) fn complete(&mut self, mut application: Application<'p>, site: CallSite<'p>) -> Value<'p> {
        if application.lists == 0
            && let Some(value) = self.run_in_place(&application, site)
        {
            return value;
        }
        application.passed.extend(self.pass(site, application.signature, application.lists));
        application.lists += site.lists().len();
        self.finish(application, site)
    }

    pub(super) fn finish(&mut self, application: Application<'p>, site: CallSite<'p>) -> Value<'p> {
        let is_partial =
            application.signature.is_some_and(|signature| signature.is_partial(application.lists));
        if is_partial || site.role() == Role::MethodValue && application.lists == 0 {
            self.function_value(application, site)
        } else {
            self.invoke(application, site)
        }
    }

    /// A function that lacks a list of arguments is a closure over its receiver and the arguments that it has.
    fn function_value(&mut self, application: Application<'p>, site: CallSite<'p>) -> Value<'p> {
        let values = application.values();
        let mut inputs = all_via(&values, Via::Capture);
        inputs.extend(self.scopes.implicits.iter().map(|&var| Input { var, via: Via::Perhaps }));
        match (&application.callee, application.receiver.value.var) {
            (Callee::Local(graph), _) => {
                inputs.extend(graph.captured.iter().map(|&var| Input { var, via: Via::Capture }))
            }
            (_, Some(Var::THIS)) => inputs.extend(self.captured_members(vec![site.name])),
            _ => inputs.extend(application.receiver.value.via(Via::Capture)),
        }
        if !values.is_empty()
            && application.callee.function().and_then(|it| it.body.as_ref()).is_some_and(inspect::has_release)
        {
            let handles: Vec<_> =
                values.into_iter().filter(|value| value.ty.family() == Family::Broadcast).collect();
            self.out.hand_on(&handles, site.span);
        }
        let (to, ty) = (self.out.temporary(), Ty::Function(Rc::new(application.result.clone())));
        self.out.flow_into(to, inputs, site.expr.span);
        if application.signature.is_some() {
            self.partial.insert(to, application);
        }
        Value::new(to, ty)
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

    /// `passing` is `None` for an unknown callee, which may take a block by name.
    pub(super) fn argument(&mut self, expr: &'p Expr, passing: Option<Option<Passing>>) -> Value<'p> {
        let is_block = matches!(&expr.kind, Kind::Block(block) if block.style != BlockStyle::Implied);
        if let Some(code) = self.scopes.code_of(expr) {
            let value = self.expr(expr);
            self.may_run(code);
            return value;
        } else if !passing.map_or(is_block, |passing| passing == Some(Passing::ByName)) {
            return self.expr(expr);
        } else if inspect::handles_broadcasts(self.resolver(), expr) || inspect::has_release(expr) {
            // The block may run now, later or never, so what it makes or releases is not this function's.
            let closure = self.closure(expr, Runs::Sometime);
            self.may_run(expr);
            return self.out.flow(closure.via(Via::Perhaps), Ty::Unknown, expr.span);
        }
        let (value, closure) = (self.expr(expr), self.holder_of(expr, expr.span));
        if passing.is_none() {
            self.out.expose(&[closure], expr.span);
            return value;
        }
        let inputs = value.via(Via::Copy).into_iter().chain(closure.via(Via::Wrap(Step::Thunk)));
        self.out.flow(inputs, Ty::Unknown, expr.span)
    }

    /// Emits the call of a function that has all its arguments.
    pub(super) fn invoke(&mut self, application: Application<'p>, site: CallSite<'p>) -> Value<'p> {
        let (callee, span) = (application.callee.clone(), site.span);
        let to = (!application.result.is_plain_data()).then(|| self.out.temporary());
        let (invoke, surplus) = self.operation(&application, to, site);
        let throws = match callee {
            Callee::Unknown if invoke.is_selection => Throws::No,
            Callee::Unknown => Throws::Yes,
            _ => Throws::WithCallee,
        };
        if let Callee::Local(graph) = &callee {
            self.out.unsettle(&graph.captured, site.expr.span);
        }
        self.out.builder.emit_throwing(Op::Invoke(Box::new(invoke)), span, throws, Quiet::Calls);
        // The arguments of a further list go to the function that the call returned.
        self.out.expose(&surplus, span);
        let owner = application.receiver.value.var;
        if let Some(owner) = owner
            && guesses::is_setter(site.name, site.arity())
            && callee.function().is_none()
        {
            self.out.store(self.out.variables.owners(owner), &application.values(), span);
        }
        if let Some(to) = to {
            self.out.flow_into(to, all_via(&surplus, Via::Perhaps), span);
            if let Some(var) = owner.filter(|_| self.may_return_part(&application, site)) {
                self.out.variables.derive(to, Input { var, via: Via::Vague });
            }
            for effect in self.return_effects(&callee) {
                if let ReturnEffect::Fresh(aliases) = effect {
                    self.out.add_site(SiteKind::Factory, aliases, to, site.binding(), span);
                }
            }
        }
        if self.stops(&callee) {
            self.out.emit(Op::Stop, span);
        }
        if self.never_returns(&callee) {
            self.out.builder.frontier.clear();
        }
        let is_curried = |signature: Signature<'p>| {
            application.passed.iter().any(|it| signature.parameter(it.position).is_none())
        };
        Value {
            var: to,
            ty: if application.signature.is_some_and(is_curried) { Ty::Unknown } else { application.result },
        }
    }

    /// The result may be the receiver or a part of it, so that what is stored in it is in the receiver too.
    fn may_return_part(&self, application: &Application<'p>, site: CallSite<'p>) -> bool {
        matches!(application.result.family(), Family::Unknown | Family::Collection | Family::Option)
            && match application.callee.function() {
                Some(function) => !inspect::returns_new_object(function),
                None => guesses::returns_part(site.name, application.passed.len()),
            }
    }

    /// The node's operation, and the arguments for which the callee has no parameter.
    fn operation(
        &self,
        application: &Application<'p>,
        to: Option<Var>,
        site: CallSite<'p>,
    ) -> (Invoke<'p>, Vec<Value<'p>>) {
        let Application { callee, signature, receiver, passed, .. } = application;
        let mut invoke = Invoke {
            name: site.name,
            callee: callee.clone(),
            class: if let Ty::Class(class) = receiver.value.ty { Some(class) } else { None },
            receiver: receiver.value.via(Via::Copy),
            arguments: Vec::new(),
            outliving: Vec::new(),
            owners: Vec::new(),
            is_selection: application.lists == 0 && passed.is_empty(),
            to,
        };
        if signature.is_some_and(|signature| signature.extension) {
            invoke.arguments.extend(invoke.receiver.take().map(|input| (input, 0)));
        } else if let (Callee::Member(member), Some(_)) = (callee, receiver.expr)
            && let Some(field) = member.wrapped_receiver()
        {
            invoke.receiver = receiver.value.via(Via::Wrap(Step::Field(field)));
        }
        let mut surplus = Vec::new();
        for Passed { value, position, spread } in passed {
            let Some(index) =
                signature.map_or(Some(position.index), |signature| signature.parameter(*position))
            else {
                surplus.push(value.clone());
                continue;
            };
            let is_one_of_many =
                !spread && signature.is_some_and(|it| it.parameters[index].passing == Passing::Repeated);
            let via = if is_one_of_many { Via::Wrap(Step::Element) } else { Via::Copy };
            invoke.arguments.extend(value.via(via).map(|input| (input, index)));
        }
        let given: Vec<_> = passed.iter().map(|argument| argument.position).collect();
        invoke.arguments.extend(self.resolver().implicit_arguments(*signature, &given));
        for var in invoke.inputs().collect::<Vec<_>>() {
            if self.out.outlives(var) {
                invoke.outliving.push(var);
            }
            invoke.owners.extend(self.out.local_owners(var).map(|owner| (var, owner)));
        }
        (invoke, surplus)
    }

    pub(super) fn return_effects(&mut self, callee: &Callee<'p>) -> Vec<ReturnEffect<'p>> {
        match callee {
            Callee::Member(member) => self.callees.return_effects(*member),
            Callee::Local(graph) if !graph.sites.is_empty() => {
                self.called.push(Rc::clone(graph));
                let known =
                    graph.function.and_then(|function| self.local_effects.get(&std::ptr::from_ref(function)));
                known.cloned().unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn stops(&self, callee: &Callee<'p>) -> bool {
        match callee {
            Callee::Member(member) => self.callees.stops(*member, self.owner),
            Callee::Local(graph) => graph.stops_context(),
            Callee::Unknown => false,
        }
    }

    fn never_returns(&self, callee: &Callee<'p>) -> bool {
        match callee {
            Callee::Member(member) => self.callees.never_returns(*member, self.owner),
            _ => callee
                .function()
                .is_some_and(|it| inspect::never_returns(self.callees.symbols(), self.owner, it)),
        }
    }
}
