//! The rules for functions that have source: lambdas, local functions, and the project's methods.

use std::sync::Arc;

use super::Reason;
use super::held::{Broadcasts, Held};
use super::walk::{Cell, Frame, Walk};
use crate::infer::{CallSite, Resolution, Signature, Target, Typed, positioned};
use crate::semantic::{LocalId, Member, SyntaxId};
use crate::source::Span;
use crate::syntax::tree::{Expr, Function, Kind, Parameter, Passing};

/// A holder is followed through so many calls, one inside the other.
const MAX_CALL_DEPTH: usize = 48;

/// What a call gives each parameter of a function. `None` leaves it to its default, or to a later call.
type Passed = Vec<Option<Held>>;

fn joined<'h>(all: impl IntoIterator<Item = &'h Held>) -> Held {
    all.into_iter().fold(Held::default(), |joined, held| joined.join(held))
}

/// Gives `inputs` to `count` parameters. Where their numbers differ, one is a tuple of the others.
fn spread(inputs: &[Held], count: usize) -> Passed {
    if inputs.len() == count {
        inputs.iter().cloned().map(Some).collect()
    } else {
        vec![Some(joined(inputs).widened()); count]
    }
}

impl<'p> Walk<'_, 'p> {
    pub fn bind_parameters(&mut self, parameters: &'p [Parameter], passed: &[Option<Held>], span: Span) {
        for (index, parameter) in parameters.iter().enumerate() {
            self.pattern_code(&parameter.mentions);
            let held = match (passed.get(index).cloned().flatten(), &parameter.default) {
                (Some(held), _) => held,
                (None, Some(default)) => self.value(default).widened(),
                (None, None) => Held::foreign(),
            };
            if parameter.modifiers.implicit {
                self.obstruct(&held, span, &Reason::Implicit);
            }
            // The type of a by-name parameter is that of its result, and says nothing of its code.
            match self.typed().locals.declared_by(parameter, parameter.name()) {
                Some(local) if parameter.passing == Passing::ByName => self.add(Cell::Local(local), &held),
                _ => self.bind(parameter, &parameter.pattern, &held, span),
            }
        }
    }

    /// Walks `function` in the frame at hand, and returns its result.
    fn body(&mut self, function: &'p Function, passed: &[Option<Held>], is_wanted: bool) -> Held {
        self.bind_parameters(&function.parameters, passed, function.span);
        let Some(body) = &function.body else { return Held::foreign() };
        if !is_wanted || function.result.as_ref().is_some_and(|ty| ty.name == "Unit") {
            return self.evaluate(body, false);
        }
        self.value_as(body, &self.inference.written(self.typed().owner, function.result.as_ref()))
    }

    pub fn inline(&mut self, lambda: &'p Function, inputs: &[Held], is_wanted: bool) -> Held {
        self.body(lambda, &spread(inputs, lambda.parameters.len()), is_wanted)
    }

    /// Reaches a local function. A call walks it in a frame of its own, but its own broadcasts are proved here.
    pub fn define(&mut self, function: &'p Function, code: &'p Expr, is_implicit: bool) {
        if is_implicit {
            self.obstruct_code(code, code.span, &Reason::Implicit);
        }
        if !self.sources_within(code.span).is_empty() {
            self.run_for_any_caller(function);
        }
    }

    /// Walks `function` with arguments from outside. What it returns of its own broadcasts is out of sight.
    pub fn run_for_any_caller(&mut self, function: &'p Function) {
        let (result, made_here) = (self.body(function, &[], true), self.sources_within(function.span));
        let own = |all: &Broadcasts| all.iter().filter(|id| made_here.contains(&id.0)).collect();
        let mut returned = Held::default().needing(&own(&result.all()));
        returned.handles = own(&result.handles);
        let end = function.body.as_ref().map_or(function.span, |body| match &body.kind {
            Kind::Block(block) => block.statements.last().map_or(body.span, |last| last.span),
            _ => body.span,
        });
        self.obstruct(&returned, end, &Reason::Returned);
    }

    /// What a local holds. A function, a class and a `lazy val` hold all that their code names.
    pub fn local(&mut self, local: LocalId) -> Held {
        let (typed, held) = (self.typed(), self.read(Cell::Local(local)));
        let definition = typed.locals.get(local);
        match definition.statement().filter(|_| definition.is_computed() || definition.code().is_some()) {
            Some(code) => {
                let held = held.needing(&self.captured_by(code));
                self.add(Cell::Local(local), &held);
                held
            }
            None => held,
        }
    }

    /// Calls `function`, an argument of a method of the table, with `inputs`. Returns its result, and the function.
    pub fn apply(&mut self, function: &'p Expr, inputs: &[Held], is_wanted: bool) -> (Held, Held) {
        let (typed, code) = (self.typed(), function.peeled());
        let is_known =
            |call: &Resolution| call.is_value && matches!(call.target, Target::Method(_) | Target::Local(_));
        let result = match function.as_lambda() {
            Some(lambda) => self.inline(lambda, inputs, is_wanted),
            None if typed.resolved(code).is_some_and(|it| is_known(&it.call)) => {
                self.call(code, Some(inputs)).element()
            }
            None => {
                let (value, given) = (self.value(function), joined(inputs));
                self.obstruct(&given, function.span, &Reason::Callback);
                return (value.element().join(&given.widened()), value);
            }
        };
        let mut value = Held::default().needing(&self.captured_by(function));
        // A variable that has one of the member's broadcasts and no other is sure to be in the closure.
        let named = typed
            .locals
            .captures(function)
            .locals
            .into_iter()
            .filter(|&it| typed.local_type(it).sure().family() == crate::model::Family::Broadcast);
        let named: Vec<_> = named.map(|local| self.read(Cell::Local(local))).collect();
        let sure =
            named.iter().filter(|it| it.ownership == super::Ownership::Own && it.handles.iter().len() == 1);
        value.in_plan = Some(sure.flat_map(|it| it.handles.iter()).collect());
        (result, value)
    }

    /// Evaluates the arguments of `site` for `signature`. `inputs` fill the next list. Those of any list that the
    /// function has no parameters for are given away.
    fn pass(
        &mut self,
        signature: Signature<'p>,
        site: CallSite<'p>,
        inputs: Option<&[Held]>,
    ) -> (Passed, Held) {
        let (mut passed, mut surplus) = (vec![None; signature.parameters.len()], Held::default());
        for (position, argument) in positioned(site.lists()) {
            let Some(index) = signature.parameter(position) else {
                surplus = surplus.join(&self.unknown_argument(
                    argument,
                    site.expr.span,
                    &Reason::Callback,
                    self.is_in_task,
                ));
                continue;
            };
            let wanted = signature.type_of(&self.inference.symbols, index);
            let held = match signature.parameters[index].passing {
                Passing::ByName => self
                    .value_as(&argument.value, &wanted)
                    .wrapped()
                    .needing(&self.captured_by(&argument.value)),
                Passing::Repeated if !argument.spread => {
                    self.value_as(&argument.value, &wanted.element()).wrapped()
                }
                _ => self.value_as(&argument.value, &wanted),
            };
            passed[index] = Some(joined(passed[index].iter().chain([&held])));
        }
        let next: Vec<_> =
            (0..passed.len()).filter(|&it| signature.parameters[it].list == site.lists().len()).collect();
        for (&index, input) in next.iter().zip(inputs.map(|it| spread(it, next.len())).unwrap_or_default()) {
            let is_plain = signature.parameters[index].passing == Passing::Value;
            passed[index] = input.map(|held| if is_plain { held } else { held.widened() });
        }
        (passed, surplus)
    }

    /// The call of a method of the project. It is followed only if it is given a holder, or makes a broadcast.
    pub fn method(
        &mut self,
        member: Member<'p>,
        call: &Resolution<'p>,
        site: CallSite<'p>,
        inputs: Option<&[Held]>,
    ) -> Held {
        let Some(signature) = Signature::of_method(member) else { return Held::foreign() };
        let (passed, surplus) = self.pass(signature, site, inputs);
        let given = joined(passed.iter().flatten());
        let inherited = self.frame().makes.filter(|_| call.result.has_handle() || call.result.is_unknown());
        let makes = self.source_at(site.expr).filter(|id| !self.sources[id.0].is_cache).or(inherited);
        if !given.is_holder() && makes.is_none() {
            return surplus.widened();
        }
        let is_open = !self.inference.alternatives(&self.typed(), call, member).is_empty();
        let Some((typed, function)) =
            self.inference.body_of(member).zip(member.function()).filter(|_| !is_open)
        else {
            self.hold_during(&given, site.expr.span);
            self.obstruct(&given, site.expr.span, &Reason::Overridden(call.name.to_owned()));
            return given.join(&surplus).widened();
        };
        let mut frame = Frame::new(typed, function.span);
        (frame.makes, frame.returned) = (makes, Some(Held::default()));
        let result = self.run(frame, function, &passed, &given, site.expr.span);
        Self::completed(result, signature, site, &given, &surplus, call)
    }

    /// The call of a local function, or its bare name.
    pub fn local_function(
        &mut self,
        local: LocalId,
        call: &Resolution<'p>,
        site: CallSite<'p>,
        inputs: Option<&[Held]>,
    ) -> Option<Held> {
        let typed: Arc<Typed> = self.typed();
        let (code, function) = typed.locals.get(local).code()?;
        let signature = Signature::new(typed.owner, function);
        let (passed, surplus) = self.pass(signature, site, inputs);
        let given = joined(passed.iter().flatten()).join(&self.local(local));
        let mut frame = Frame::new(Arc::clone(&typed), code.span);
        frame.makes =
            self.source_at(site.expr).filter(|id| !self.sources[id.0].is_cache).or(self.frame().makes);
        frame.returned = matches!(code.kind, Kind::Def(_)).then(Held::default);
        let result = self.run(frame, function, &passed, &given, site.expr.span);
        Some(Self::completed(result, signature, site, &given, &surplus, call))
    }

    /// Walks `function` in `frame`, for the call at `span`, which has `given` in hand.
    fn run(
        &mut self,
        mut frame: Frame<'p>,
        function: &'p Function,
        passed: &Passed,
        given: &Held,
        span: Span,
    ) -> Held {
        self.hold_during(given, span);
        // A recursive call that brings nothing new gives what the outer one does.
        let total = Cell::Total(SyntaxId::of(function));
        if let Some(running) = self.frames[1..]
            .iter_mut()
            .find(|it| it.span == frame.span && it.typed.owner == frame.typed.owner && it.passed == *passed)
        {
            return running.read(total);
        } else if self.frames.len() > MAX_CALL_DEPTH {
            self.obstruct(given, span, &Reason::Limit);
            return given.widened();
        }
        let outer = self.entry.replace(self.place(span));
        frame.passed.clone_from(passed);
        let mut frame = self.settle(frame, |walk| {
            let result =
                walk.body(function, passed, true).join(&walk.frame().returned.clone().unwrap_or_default());
            walk.add(total, &result);
        });
        self.entry = outer;
        frame.read(total)
    }

    /// What the call yields, where its function returns `result`. With a list missing, that is a function.
    fn completed(
        result: Held,
        signature: Signature<'p>,
        site: CallSite<'p>,
        given: &Held,
        surplus: &Held,
        call: &Resolution<'p>,
    ) -> Held {
        let is_applied_further =
            positioned(site.lists()).any(|(position, _)| signature.parameter(position).is_none());
        let result = if is_applied_further { result.join(surplus).widened() } else { result };
        let missing = signature.missing_lists(site.lists().len()).max(usize::from(call.is_value));
        (0..missing).fold(result, |result, _| result.wrapped().needing(&given.all()))
    }
}
