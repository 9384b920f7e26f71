//! Follows what a closure captures through its own code: into its result, and into what it stores or starts.
//!
//! It is one pass over the tree, with no order of statements and no paths, so an answer is only ever a *perhaps*.
//! It errs towards a hold, except where [`Side::Task`] says otherwise.

use rustc_hash::FxHashMap;

use super::closures::root;
use super::{MAX_CALLS, bound_arguments, callee};
use crate::infer::{Head, Resolution, Target, Ty, Typed};
use crate::ir::Var;
use crate::ir::resolve::Resolver;
use crate::ir::scopes::{Binding, function_of};
use crate::model::{self, Effect, Family, details, guesses};
use crate::syntax::tree::{Call, Expr, Function, Kind};
use crate::syntax::with_stack;

/// Where the closure runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Driver,
    /// A task cannot build lazy work. So a lambda that it passes on has finished with what it names, and a method
    /// with no source returns a broadcast only if it is given the handle itself.
    Task,
}

/// Something that the closure captures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source<'p> {
    Var(Var),
    /// A member of `this`.
    Field(&'p str),
    /// A parameter of the closure. It captures nothing, but what is stored in it outlives the closure.
    Given,
}

type Sources<'p> = Vec<Source<'p>>;

#[derive(Default)]
pub struct Trace<'p> {
    /// What its result may hold.
    pub returned: Sources<'p>,
    /// What it may put into a variable outside itself.
    pub stored: Vec<(Var, Sources<'p>)>,
    /// What it may register, start, or store in something that outlives the function around it.
    pub escaped: Sources<'p>,
    /// What it may store in one of its parameters, as in `plan.foreach(_.setTag(shared))`.
    pub given_back: Sources<'p>,
}

/// `code` is a lambda, a local function, or a block that is passed by name.
pub fn trace<'p>(resolver: Resolver<'_, 'p>, code: &'p Expr, side: Side) -> Trace<'p> {
    let mut tracer = Tracer { resolver, side, trace: Trace::default() };
    let mut frame =
        Frame { typed: resolver.typed, names: FxHashMap::default(), this: None, calls: MAX_CALLS };
    let mut returned = match function_of(code) {
        Some(function) => {
            let names = function.parameters.iter().flat_map(|parameter| parameter.pattern.names());
            frame.names.extend(names.map(|name| (name, vec![Source::Given])));
            tracer.body(&mut frame, function)
        }
        None => tracer.value(&mut frame, code),
    };
    returned.retain(|&source| source != Source::Given);
    Trace { returned, ..tracer.trace }
}

/// The closure, or a function that it calls.
struct Frame<'t, 'p> {
    typed: &'t Typed<'p>,
    /// What each of its own locals may hold.
    names: FxHashMap<&'p str, Sources<'p>>,
    /// What its receiver may hold, unless that is the closure's own `this`.
    this: Option<Sources<'p>>,
    /// How many more calls may be followed.
    calls: usize,
}

struct Tracer<'r, 'p> {
    resolver: Resolver<'r, 'p>,
    side: Side,
    trace: Trace<'p>,
}

fn merge<'p>(into: &mut Sources<'p>, from: impl IntoIterator<Item = Source<'p>>) {
    for source in from {
        if !into.contains(&source) {
            into.push(source);
        }
    }
}

impl<'p> Tracer<'_, 'p> {
    fn body(&mut self, frame: &mut Frame<'_, 'p>, function: &'p Function) -> Sources<'p> {
        for name in function.parameters.iter().flat_map(|parameter| parameter.pattern.names()) {
            frame.names.entry(name).or_default();
        }
        let sources = function.body.as_ref().map(|body| self.value(frame, body)).unwrap_or_default();
        if self.resolver.inference().written(frame.typed.owner, function.result.as_ref()).is_plain_data() {
            Vec::new()
        } else {
            sources
        }
    }

    fn all(&mut self, frame: &mut Frame<'_, 'p>, parts: impl IntoIterator<Item = &'p Expr>) -> Sources<'p> {
        let mut sources = Vec::new();
        parts.into_iter().for_each(|part| merge(&mut sources, self.value(frame, part)));
        sources
    }

    /// What the value of `expr` may hold.
    fn value(&mut self, frame: &mut Frame<'_, 'p>, expr: &'p Expr) -> Sources<'p> {
        let sources = with_stack(|| match &expr.kind {
            Kind::Name(name) => self.name(frame, expr, name),
            Kind::This => frame.this.clone().unwrap_or_else(|| vec![Source::Var(Var::THIS)]),
            Kind::Call(call) => self.call(frame, expr, call),
            Kind::Lambda(_) | Kind::New(_) | Kind::Def(_) | Kind::Class(_) => {
                let sources = self.kept_by(frame, expr);
                expr.defined_names()
                    .into_iter()
                    .for_each(|name| _ = frame.names.insert(name, sources.clone()));
                sources
            }
            Kind::Let(binding) => {
                let sources = self.all(frame, &binding.value);
                binding
                    .pattern
                    .names()
                    .into_iter()
                    .for_each(|name| _ = frame.names.insert(name, sources.clone()));
                Vec::new()
            }
            Kind::Assign { target, value } => {
                let sources = self.value(frame, value);
                self.store(frame, target, sources, true);
                Vec::new()
            }
            Kind::Block(block) => block.statements.iter().fold(Vec::new(), |_, next| self.value(frame, next)),
            Kind::If { condition, then, otherwise } => {
                self.value(frame, condition);
                self.all(frame, [&**then].into_iter().chain(otherwise.as_deref()))
            }
            Kind::Match { subject, cases } => {
                let subject = self.value(frame, subject);
                let names = cases.iter().flat_map(|case| case.pattern.names());
                names.for_each(|name| merge(frame.names.entry(name).or_default(), subject.clone()));
                self.all(frame, cases.iter().map(|case| &case.body))
            }
            _ => {
                let mut parts = Vec::new();
                expr.each_child(&mut |part| parts.push(part));
                self.all(frame, parts)
            }
        });
        let is_number = frame.typed.ty(expr).family() == Family::Scalar && expr.defined_names().is_empty();
        if is_number { Vec::new() } else { sources }
    }

    fn name(&mut self, frame: &Frame<'_, 'p>, user: &'p Expr, name: &'p str) -> Sources<'p> {
        let Resolver { scopes, variables, .. } = self.resolver;
        let holders =
            |vars: Vec<Var>| vars.into_iter().filter(|&var| variables[var].may_hold()).map(Source::Var);
        match (scopes.get(user, name), frame.names.get(name), &frame.this) {
            (Some(Binding::Var(var)), ..) => holders(vec![var]).collect(),
            (Some(Binding::Function(id)), ..) => {
                holders(self.resolver.captures(scopes.function(id).expr).vars).collect()
            }
            (None, Some(sources), _) => sources.clone(),
            _ if guesses::names_object(name) => Vec::new(),
            (None, None, Some(this)) => this.clone(),
            (None, None, None) => {
                let importers = frame.typed.resolved(user).into_iter().flat_map(|it| &it.importers);
                holders(importers.filter_map(|&local| scopes.var_of(local)).collect())
                    .chain([Source::Field(name)])
                    .collect()
            }
        }
    }

    /// What a lambda or an object that is made inside the closure keeps.
    fn kept_by(&mut self, frame: &mut Frame<'_, 'p>, code: &'p Expr) -> Sources<'p> {
        if let Kind::New(class) = &code.kind
            && class.body.is_empty()
        {
            return self.all(frame, class.arguments.iter().map(|argument| &argument.value));
        }
        let mut sources = Vec::new();
        code.free_names()
            .into_iter()
            .for_each(|(name, user)| merge(&mut sources, self.name(frame, user, name)));
        sources
    }

    /// Puts `sources` into `target`. If that is sure to keep them, a parameter gives them back to the closure's caller.
    fn store(&mut self, frame: &mut Frame<'_, 'p>, target: &'p Expr, sources: Sources<'p>, is_kept: bool) {
        let target = root(target);
        let name = match &target.kind {
            Kind::Name(name) => name,
            Kind::Call(call) => &call.name,
            _ => return,
        };
        match (self.resolver.scopes.get(target, name), frame.names.get_mut(name.as_str())) {
            _ if sources.is_empty() => {}
            (Some(Binding::Var(var)), _) => self.trace.stored.push((var, sources)),
            (_, Some(own)) => {
                if is_kept && own.contains(&Source::Given) {
                    merge(&mut self.trace.given_back, sources.iter().copied());
                }
                merge(own, sources);
            }
            _ => merge(&mut self.trace.escaped, sources),
        }
    }

    fn call(&mut self, frame: &mut Frame<'_, 'p>, expr: &'p Expr, call: &'p Call) -> Sources<'p> {
        let (name, arity) = (call.name.as_str(), call.arity());
        let receiver = match &call.receiver {
            Some(Expr { kind: Kind::This, .. }) | None => self.name(frame, expr, name),
            Some(receiver) => self.value(frame, receiver),
        };
        let given: Vec<_> =
            call.arguments().map(|it| (&it.value, self.argument(frame, &it.value, &receiver))).collect();
        let mut arguments = Vec::new();
        given.iter().for_each(|(_, sources)| merge(&mut arguments, sources.iter().copied()));

        if let Some(sources) = self.through_callee(frame, expr, call, &receiver, &given) {
            return sources;
        }
        if let Some(target) = &call.receiver {
            if details::adds(name, arity) || guesses::is_setter(name, arity) {
                // `total += weigh(shared)` may only add numbers.
                self.store(frame, target, arguments.clone(), !model::is_operator(name));
            }
            if guesses::may_start_work(name, arity) && !call.lists.is_empty() {
                merge(&mut self.trace.escaped, receiver.iter().chain(&arguments).copied());
            }
        }
        if model::control::control(name, model::control::APPLY, arity)
            == Some(model::control::Control::Background)
        {
            let kept = self.kept_by(frame, expr);
            merge(&mut self.trace.escaped, kept);
        }
        let gives_nothing = |call: &Resolution| {
            matches!(call.target, Target::Read | Target::Release(_))
                || call.row().is_some_and(|row| row.effect.is_action() || row.effect == Effect::Inspect)
        };
        if call.receiver.is_some() && frame.typed.resolved(expr).is_some_and(|it| gives_nothing(&it.call)) {
            return Vec::new();
        }
        let is_container = model::method(Family::Collection, name, arity).is_some()
            || model::method(Family::Option, name, arity).is_some()
            || model::is_operator(name)
            || name.starts_with(char::is_uppercase)
            || name == model::control::COPY;
        let mut sources = receiver;
        if self.side == Side::Task && !is_container {
            let is_selection = call.lists.is_empty() && call.receiver.is_some();
            sources.retain(|&source| is_selection && !self.is_handle(source));
            arguments.retain(|&source| self.is_handle(source));
        }
        merge(&mut sources, arguments);
        sources
    }

    /// What an argument passes on. A lambda may be called with the parts of the `receiver`.
    fn argument(
        &mut self,
        frame: &mut Frame<'_, 'p>,
        argument: &'p Expr,
        receiver: &Sources<'p>,
    ) -> Sources<'p> {
        let Some(lambda) = argument.as_lambda() else { return self.value(frame, argument) };
        let names = lambda.parameters.iter().flat_map(|parameter| parameter.pattern.names());
        names.for_each(|name| _ = frame.names.insert(name, receiver.clone()));
        let returned = self.body(frame, lambda);
        if self.side == Side::Task { returned } else { self.kept_by(frame, argument.peeled()) }
    }

    fn is_handle(&self, source: Source<'p>) -> bool {
        let ty = match source {
            Source::Given => None,
            Source::Var(var) => Some(self.resolver.variables[var].ty.clone()),
            Source::Field(name) => {
                self.resolver.own_members(name).first().map(|&it| self.resolver.inference().type_of(it))
            }
        };
        ty.is_some_and(|ty| ty.family() == Family::Broadcast)
    }

    /// What the result of `call` holds, if its callee has source.
    fn through_callee(
        &mut self,
        frame: &mut Frame<'_, 'p>,
        expr: &'p Expr,
        call: &'p Call,
        receiver: &Sources<'p>,
        given: &[(&'p Expr, Sources<'p>)],
    ) -> Option<Sources<'p>> {
        let is_local = |source: &Source| matches!(source, Source::Var(_));
        if !receiver.iter().chain(given.iter().flat_map(|(_, sources)| sources)).any(is_local) {
            return None;
        }
        let method = callee(self.resolver.inference(), frame.typed, expr);
        let (typed, function) = match (&method, self.resolver.scopes.get(expr, &call.name)) {
            (Some((typed, function)), _) => (&**typed, *function),
            (_, Some(Binding::Function(id))) => (self.resolver.typed, self.resolver.scopes.signature(id)?),
            _ => return None,
        };
        let is_on_value =
            matches!(frame.typed.resolved(expr)?.head, Head::Receiver(it) if !matches!(it.kind, Kind::This));
        let mut this = if is_on_value { Some(receiver.clone()) } else { frame.this.clone() };
        // What a task gets from an object that has the handle is data, unless its type leaves room for the handle.
        let has_room = |ty: &Ty| ty.has_handle() || ty.is_function() || ty.family() == Family::Iterator;
        if self.side == Side::Task && is_on_value && !frame.typed.ty(expr).has(&has_room) {
            this.iter_mut().for_each(|sources| sources.retain(|&source| !self.is_handle(source)));
        }
        let mut inner =
            Frame { typed, names: FxHashMap::default(), this, calls: frame.calls.checked_sub(1)? };
        let bound = bound_arguments(typed.owner, function, call);
        for &(parameter, argument) in &bound {
            let passed = given.iter().filter(|(expr, _)| std::ptr::eq(*expr, argument));
            merge(inner.names.entry(parameter).or_default(), passed.flat_map(|(_, sources)| sources.clone()));
        }
        let before = inner.names.clone();
        let returned = self.body(&mut inner, function);
        // What the callee has stored in a parameter is in the argument.
        for (parameter, argument) in bound {
            let stored = inner.names[parameter].strip_prefix(&before[parameter][..]).unwrap_or_default();
            self.store(frame, argument, stored.to_vec(), true);
        }
        Some(returned)
    }
}
