//! Calls of functions that the method table does not have: the project's own, local ones, and unknown ones.

use super::closures::Runs;
use super::graph_builder::Quiet;
use super::{Lowering, ReturnEffect, Value};
use crate::ir::{Callee, Input, Invoke, Op, SiteKind, Step, Throws, Var, Via};
use crate::model::{Family, Ty};
use crate::semantic::Member;
use crate::syntax::tree::{Argument, BlockStyle, Call, Expr, Function, Kind, Passing};

/// What a method is called on.
#[derive(Clone, Default)]
pub struct Receiver<'p> {
    pub value: Value<'p>,
    pub expr: Option<&'p Expr>,
}

/// An argument, evaluated.
pub struct Passed<'p> {
    pub value: Value<'p>,
    /// Its list and its place in that list.
    pub position: (usize, usize),
    pub written: Option<&'p Argument>,
}

/// The parameter of `function` that takes an argument.
pub(super) fn parameter_for(
    function: &Function,
    (list, index): (usize, usize),
    name: Option<&str>,
) -> Option<usize> {
    let list = list + usize::from(function.extension);
    let mut all = function.parameters.iter().enumerate();
    match name {
        Some(name) => all.find(|(_, parameter)| parameter.name() == name).map(|(found, _)| found),
        None => {
            let in_list: Vec<_> = all.filter(|(_, parameter)| parameter.list == list).collect();
            let repeated = in_list.last().filter(|(_, parameter)| parameter.passing == Passing::Repeated);
            in_list.get(index).or(repeated).map(|&(found, _)| found)
        }
    }
}

pub(super) fn accepts(function: &Function, arity: usize) -> bool {
    let first =
        || function.parameters.iter().filter(|parameter| parameter.list == usize::from(function.extension));
    let required =
        first().filter(|parameter| !parameter.optional && parameter.passing != Passing::Repeated).count();
    let is_open = first().any(|parameter| parameter.passing == Passing::Repeated) || first().next().is_none();
    required <= arity && (arity <= first().count() || is_open)
}

impl Passed<'_> {
    fn parameter(&self, function: &Function) -> Option<usize> {
        parameter_for(function, self.position, self.written.and_then(|argument| argument.name.as_deref()))
    }

    /// Its type does not rule out this overload.
    fn suits(&self, function: &Function) -> bool {
        let declared =
            self.parameter(function).and_then(|index| function.parameters[index].declared.as_ref());
        match (declared.map(Ty::declared), &self.value.ty) {
            (Some(Ty::Of(wanted, _)), Ty::Of(given, _)) => {
                wanted == *given
                    || matches!(wanted, Family::Collection | Family::Iterator) && *given != Family::Rdd
            }
            (Some(Ty::Class(_)), Ty::Of(given, _)) => {
                !matches!(given, Family::Broadcast | Family::Rdd | Family::Dataset)
            }
            (Some(Ty::Of(wanted, _)), Ty::Class(_)) => !matches!(wanted, Family::Broadcast | Family::Scalar),
            _ => true,
        }
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn invoke_member(
        &mut self,
        overloads: &[Member<'p>],
        receiver: Receiver<'p>,
        call: Option<&'p Call>,
        expr: &'p Expr,
    ) -> Value<'p> {
        let has_lists = call.is_some_and(|call| !call.lists.is_empty());
        let mut fitting: Vec<_> =
            overloads.iter().filter_map(|&member| Some((member, member.signature()?))).collect();
        let is_method_value =
            !has_lists && !fitting.is_empty() && fitting.iter().all(|(_, function)| !accepts(function, 0));
        if is_method_value {
            return self.flow(receiver.value.via(Via::Perhaps), Ty::Function(Default::default()), expr.span);
        }
        fitting.retain(|(_, function)| accepts(function, call.map_or(0, Call::arity)));
        if let ([(member, function)], Some(call)) = (&fitting[..], call)
            && let Some(value) = self.loan(&Callee::Member(*member), function, call, expr)
        {
            return value;
        }
        let passed = call
            .map(|call| self.pass(call, fitting.first().map(|&(_, function)| function)))
            .unwrap_or_default();
        if fitting.len() > 1 {
            fitting.retain(|(_, function)| passed.iter().all(|argument| argument.suits(function)));
        }
        let types: Vec<_> = fitting.iter().map(|&(member, _)| self.callees.type_of(member)).collect();
        let ty =
            types.first().filter(|first| types.iter().all(|ty| ty == *first)).cloned().unwrap_or_default();
        match fitting[..] {
            [(member, function)] => {
                self.invoke(Callee::Member(member), Some(function), receiver, passed, ty, call, expr)
            }
            _ => {
                let ty = if let Ty::Function(result) = &receiver.value.ty { Ty::clone(result) } else { ty };
                self.invoke(Callee::Unknown, None, receiver, passed, ty, call, expr)
            }
        }
    }

    pub(super) fn call_local(&mut self, id: usize, call: &'p Call, expr: &'p Expr) -> Value<'p> {
        let function = self.local_signature(id);
        if let Some(function) = function {
            let callee = self.local_callee(id);
            if let Some(value) = self.loan(&callee, function, call, expr) {
                return value;
            }
        }
        let passed = self.pass(call, function);
        self.invoke_local(id, passed, Some(call), expr)
    }

    pub(super) fn invoke_local(
        &mut self,
        id: usize,
        passed: Vec<Passed<'p>>,
        call: Option<&'p Call>,
        expr: &'p Expr,
    ) -> Value<'p> {
        let function = self.local_signature(id);
        let is_partial = |function: &Function| {
            let given = call.map_or(usize::MAX, |call| call.lists.len());
            function.parameters.iter().any(|parameter| parameter.list >= given && !parameter.optional)
        };
        match self.local_callee(id) {
            Callee::Local(graph) if !function.is_some_and(is_partial) => {
                let flags: Vec<_> =
                    graph.captured.iter().filter(|var| self.variables[var.0 as usize].flag).collect();
                flags.into_iter().for_each(|&flag| self.set_flag(flag, None, expr.span));
                let this = Receiver { value: Value { var: Some(Var::THIS), ty: Ty::Unknown }, expr: None };
                let ty = graph.result.clone();
                self.invoke(Callee::Local(graph), function, this, passed, ty, call, expr)
            }
            _ => {
                let value = self.function_value(id, expr.span);
                let ty = function
                    .filter(|function| !is_partial(function))
                    .and_then(|function| function.result.as_ref())
                    .map(Ty::declared);
                self.invoke(
                    Callee::Unknown,
                    None,
                    Receiver { value, expr: None },
                    passed,
                    ty.unwrap_or_default(),
                    call,
                    expr,
                )
            }
        }
    }

    fn pass(&mut self, call: &'p Call, function: Option<&'p Function>) -> Vec<Passed<'p>> {
        let mut passed = Vec::new();
        for (list, arguments) in call.lists.iter().enumerate() {
            for (index, argument) in arguments.iter().enumerate() {
                let expr = &argument.value;
                let by_name = match function {
                    Some(function) => parameter_for(function, (list, index), argument.name.as_deref())
                        .is_some_and(|index| function.parameters[index].passing == Passing::ByName),
                    None => matches!(&expr.kind, Kind::Block(block) if block.style != BlockStyle::Implied),
                };
                let value = if expr.as_lambda().is_some() || self.function_named(expr).is_some() {
                    let value = self.expr(expr);
                    self.may_run(expr, &value);
                    value
                } else if by_name {
                    self.thunk(expr, function.is_some())
                } else {
                    self.expr(expr)
                };
                passed.push(Passed { value, position: (list, index), written: Some(argument) });
            }
        }
        passed
    }

    /// An argument that may be evaluated now, later, or never.
    fn thunk(&mut self, expr: &'p Expr, is_followed: bool) -> Value<'p> {
        let releases = || {
            expr.find(|part| {
                part.as_call().is_some_and(|call| matches!(call.role, crate::syntax::tree::Role::Release(_)))
            })
        };
        if self.handles_broadcasts(expr) || releases().is_some() {
            let closure = self.closure(expr, Runs::Sometime);
            self.may_run(expr, &closure);
            return self.flow(closure.via(Via::Perhaps), Ty::Unknown, expr.span);
        }
        let (value, closure) = (self.expr(expr), self.holder_of(expr, expr.span));
        if !is_followed {
            self.expose(&[closure], expr.span);
            return value;
        }
        self.flow(
            value.via(Via::Copy).into_iter().chain(closure.via(Via::Wrap(Step::Thunk))),
            Ty::Unknown,
            expr.span,
        )
    }

    #[expect(clippy::too_many_arguments, reason = "the parts of a call")]
    pub(super) fn invoke(
        &mut self,
        callee: Callee<'p>,
        function: Option<&'p Function>,
        receiver: Receiver<'p>,
        passed: Vec<Passed<'p>>,
        ty: Ty<'p>,
        call: Option<&'p Call>,
        expr: &'p Expr,
    ) -> Value<'p> {
        let span = call.map_or(expr.span, |_| self.focus(expr));
        let to = (!ty.is_plain_data()).then(|| self.temporary());
        let is_selection = passed.is_empty() && call.is_none_or(|call| call.lists.is_empty());
        let mut invoke = Invoke {
            is_selection,
            callee: callee.clone(),
            receiver: receiver.value.via(Via::Copy),
            arguments: Vec::new(),
            outliving: Vec::new(),
            to,
        };
        invoke
            .outliving
            .extend(receiver.value.var.filter(|_| receiver.expr.is_some_and(|expr| self.outlives(expr))));
        if function.is_some_and(|function| function.extension) {
            invoke.arguments.extend(invoke.receiver.take().map(|input| (input, 0)));
        } else if let Callee::Member(member) = &callee
            && let Some(field) = member.wrapped_receiver().filter(|_| receiver.expr.is_some())
        {
            invoke.receiver = receiver.value.via(Via::Wrap(Step::Field(field)));
        }
        let mut surplus = Vec::new();
        for argument in &passed {
            let Some(var) = argument.value.var else { continue };
            invoke
                .outliving
                .extend(argument.written.filter(|written| self.outlives(&written.value)).map(|_| var));
            match function.map(|function| {
                argument.parameter(function).map(|index| (index, function.parameters[index].passing))
            }) {
                Some(Some((index, Passing::Repeated)))
                    if !argument.written.is_some_and(|written| written.spread) =>
                {
                    invoke.arguments.push((Input { var, via: Via::Wrap(Step::Element) }, index));
                }
                Some(Some((index, _))) => invoke.arguments.push((Input { var, via: Via::Copy }, index)),
                Some(None) => surplus.push(argument.value.clone()),
                None => invoke.arguments.push((Input { var, via: Via::Copy }, argument.position.1)),
            }
        }
        if let Some(var) = self.named_var(super::names::IMPLICIT) {
            let is_unfilled = |index: usize, function: &Function| {
                let parameter = &function.parameters[index];
                let takes_one = parameter
                    .declared
                    .as_ref()
                    .is_some_and(|ty| Ty::declared(ty).family() == Family::Broadcast);
                parameter.optional
                    && takes_one
                    && passed.iter().all(|argument| argument.parameter(function) != Some(index))
            };
            let index = function.map_or(Some(passed.len()), |function| {
                (0..function.parameters.len()).find(|&index| is_unfilled(index, function))
            });
            invoke.arguments.extend(index.map(|index| (Input { var, via: Via::Copy }, index)));
        }

        let throws = match callee {
            Callee::Unknown if is_selection => Throws::No,
            Callee::Unknown => Throws::Yes,
            _ => Throws::WithCallee,
        };
        self.builder.emit_throwing(Op::Invoke(Box::new(invoke)), span, throws, Quiet::Calls);
        // The arguments of a further list go to the function that the call returned.
        self.expose(&surplus, span);
        if let Some(to) = to {
            let from: Vec<_> = surplus.iter().filter_map(|value| value.via(Via::Perhaps)).collect();
            if !from.is_empty() {
                self.builder.emit(Op::Flow { to, from }, span);
            }
            for effect in self.callees.return_effects(&callee) {
                if let ReturnEffect::Fresh(aliases) = effect {
                    self.add_site(
                        SiteKind::Factory,
                        aliases,
                        to,
                        call.and_then(|call| call.binding.as_deref()),
                        span,
                    );
                }
            }
        }
        if self.callees.stops(&callee) {
            self.builder.emit(Op::Stop, span);
        }
        let is_curried = function
            .is_some_and(|function| passed.iter().any(|argument| argument.parameter(function).is_none()));
        Value { var: to, ty: if is_curried { Ty::Unknown } else { ty } }
    }
}
