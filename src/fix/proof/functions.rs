//! Functions as values, and running a function's body for a call.

use std::rc::Rc;

use super::evaluator::{Evaluator, Side, Wanted};
use super::obstacle::Reason;
use super::store::{Address, Caller, Cell, Frame, FrameId, address};
use super::types;
use super::value::{BroadcastId, Broadcasts, Evaluation, Node, Ownership, Shape, Value};
use crate::model::Family;
use crate::semantic::Owner;
use crate::source::Span;
use crate::syntax::tree::{Argument, Expr, Function, Kind, Parameter, Passing, Type};

/// A holder is followed through so many calls, one inside the other.
const MAX_CALL_DEPTH: usize = 48;

/// What a call gives each parameter of a function. `None` leaves it to its default, or to a later call.
pub type Passed<'p> = Vec<Option<Value<'p>>>;

/// The lists of `parameters`, as ranges of their indices.
fn lists(parameters: &[Parameter]) -> Vec<std::ops::Range<usize>> {
    let start = |list| parameters.partition_point(|parameter| parameter.list < list);
    (0..parameters.last().map_or(0, |last| last.list + 1)).map(|list| start(list)..start(list + 1)).collect()
}

/// How a call's arguments fit a function's parameters.
pub struct Fit<'p> {
    /// Each argument that the function takes, with the index of its parameter.
    pub arguments: Vec<(&'p Argument, usize)>,
    /// The lists that go to the function's result.
    pub rest: &'p [Vec<Argument>],
    /// How many lists are missing. With any, the call makes a function.
    pub missing: usize,
}

impl Fit<'_> {
    pub fn is_partial(&self) -> bool {
        self.missing > 0
    }

    /// What the call yields, where the function returns `result` and the call was given `held`.
    pub fn complete<'p>(&self, result: Value<'p>, held: &Broadcasts) -> Value<'p> {
        (0..self.missing).fold(result, |inner, _| Value::returning(inner).needing(held))
    }
}

pub fn fit<'p>(parameters: &[Parameter], given: &'p [Vec<Argument>]) -> Option<Fit<'p>> {
    let (mut arguments, mut missing) = (Vec::new(), 0);
    let mut wanted = lists(parameters);
    // The tree does not tell `def f` from `def f()`.
    if wanted.is_empty() && given.first().is_some_and(Vec::is_empty) {
        wanted.push(0..0);
    }
    let mut rest = given;
    for range in wanted {
        let is_needed =
            |index: &usize| !parameters[*index].optional && parameters[*index].passing != Passing::Repeated;
        let Some((list, later)) = rest.split_first() else {
            missing += usize::from(
                range.is_empty() || range.clone().any(|index| !parameters[index].modifiers.implicit),
            );
            continue;
        };
        let last_repeats =
            range.clone().next_back().filter(|&last| parameters[last].passing == Passing::Repeated);
        for (position, argument) in list.iter().enumerate() {
            let index = match &argument.name {
                Some(name) => range.clone().find(|&index| parameters[index].name() == name),
                None => range.clone().nth(position).or(last_repeats),
            };
            arguments.push((argument, index?));
        }
        if range.filter(is_needed).any(|index| arguments.iter().all(|&(_, taken)| taken != index)) {
            return None;
        }
        rest = later;
    }
    Some(Fit { arguments, rest, missing })
}

impl<'p> Evaluator<'_, 'p> {
    /// A lambda, a local `def` or an argument that is passed by name, as a value.
    pub fn closure(&mut self, code: &'p Expr) -> Value<'p> {
        if !matches!(code.kind, Kind::Def(_)) {
            self.closures.push((Node(code), self.frame));
        }
        self.return_targets.insert((address(code), self.frame), self.returns_to);
        let value = Value::from(Shape::Closure { code: Node(code), frame: self.frame });
        Value { in_plan: self.handles_named_by(code), ..value.needing(&self.captured_by(code)) }
    }

    /// The broadcasts that `code` names by a variable which can have no other.
    fn handles_named_by(&self, code: &Expr) -> Broadcasts {
        let locals = self.current().locals.captures(code).locals.into_iter();
        let values = locals.map(|local| self.store.get(self.store.local(self.frame, local)));
        let only = values.filter_map(|value| match value.shape {
            Shape::Handle(handle) if handle.ownership == Ownership::Own && handle.of.iter().len() == 1 => {
                handle.of.iter().next()
            }
            _ => None,
        });
        only.collect()
    }

    pub fn declare_function(&mut self, function: &'p Function, statement: &'p Expr) -> Value<'p> {
        let value = self.closure(statement);
        if let Some(local) = self.current().locals.declared_by(statement, &function.name) {
            self.store.add(self.store.local(self.frame, local), &value);
        }
        value
    }

    /// Reaches a local `def`. A call runs it in a frame of its own, but its own broadcasts are proved here.
    pub fn define(&mut self, function: &'p Function, statement: &'p Expr) {
        let value = self.declare_function(function, statement);
        if function.modifiers.implicit || function.extension {
            self.give_away(&value, statement.span, &Reason::Implicit);
        }
        if !self.sources_within(statement.span).is_empty() {
            self.run_for_any_caller(function, statement);
        }
    }

    /// Runs `function` in the frame at hand, with arguments of which only the types are known.
    pub fn run_for_any_caller(&mut self, function: &'p Function, definition: &'p Expr) {
        let result =
            self.within(self.frame, |this| this.run(function, definition, Vec::new(), Wanted::Value));
        let made_here = self.sources_within(function.span);
        let end = function.body.as_ref().map_or(function.span, |body| match &body.kind {
            Kind::Block(block) => block.statements.last().map_or(body.span, |last| last.span),
            _ => body.span,
        });
        // What a local `def` returns of the broadcasts around it is followed at each call.
        let own = |all: Broadcasts| all.iter().filter(|id| made_here.contains(&id.0)).collect();
        let result = Value::from(Shape::Unknown(own(result.handles()))).needing(&own(result.held()));
        self.obstruct(&result, end, &Reason::Returned);
    }

    /// What a parameter holds when the call does not say.
    pub fn default_of(&mut self, parameter: &'p Parameter) -> Value<'p> {
        let any = parameter.declared.as_ref().map_or_else(Value::unknown, |ty| self.declared(ty));
        match &parameter.default {
            Some(default) => self.value(default).join(&any),
            None => any,
        }
    }

    /// `value`, which `expr` yields, where it is declared to have the type `ty`.
    pub fn as_declared(&mut self, value: Value<'p>, expr: &'p Expr, ty: Option<&'p Type>) -> Value<'p> {
        let value = self.before_conversion(value, expr, self.owner(), ty);
        self.conform(value, ty, expr.span)
    }

    /// An implicit conversion may take `expr` by name, so if one is needed, the value holds all that `expr` names.
    fn before_conversion(
        &mut self,
        value: Value<'p>,
        expr: &Expr,
        written_in: Owner<'p>,
        ty: Option<&'p Type>,
    ) -> Value<'p> {
        let (Some(ty), false) = (ty, value.is_holder()) else { return value };
        let declared = types::declared(self.symbols, written_in, ty);
        let is_open = value.is_untyped()
            && matches!(&declared.shape, Shape::Instance(it) if it.class.header().parameters.iter().any(|parameter| parameter.passing == Passing::ByName));
        let is_converted =
            is_open || (declared.shape != Shape::Scalar && types::needs_conversion(&value, &declared));
        if is_converted { value.needing(&self.captured_by(expr)) } else { value }
    }

    /// Evaluates the arguments of a call to a function or a constructor of `owner`.
    pub fn pass(&mut self, owner: Owner<'p>, parameters: &'p [Parameter], fit: &Fit<'p>) -> Passed<'p> {
        let mut passed: Passed = vec![None; parameters.len()];
        for &(argument, index) in &fit.arguments {
            let (parameter, expr) = (&parameters[index], &argument.value);
            let value = match parameter.passing {
                Passing::ByName => self.closure(expr),
                Passing::Repeated if !argument.spread => Value::known(
                    Family::Collection,
                    Evaluation::Strict,
                    self.evaluate(expr, self.wanted_as(owner, parameter.declared.as_ref())),
                ),
                _ => {
                    let value = self.evaluate(expr, self.wanted_as(owner, parameter.declared.as_ref()));
                    self.before_conversion(value, expr, owner, parameter.declared.as_ref())
                }
            };
            if parameter.modifiers.implicit {
                self.give_away(&value, expr.span, &Reason::Implicit);
            }
            passed[index] = Some(passed[index].take().unwrap_or_default().join(&value));
        }
        passed
    }

    /// Runs the body of `function`, which `definition` defines, in the frame at hand.
    pub fn run(
        &mut self,
        function: &'p Function,
        definition: &'p Expr,
        passed: Passed<'p>,
        wanted: Wanted,
    ) -> Value<'p> {
        let (locals, mut grows) = (self.current().locals.clone(), false);
        let mut passed = passed.into_iter();
        for parameter in &function.parameters {
            self.pattern_mentions(&parameter.mentions);
            let value = match passed.next().flatten() {
                Some(value) if parameter.passing == Passing::ByName => value,
                Some(value) => self.conform(value, parameter.declared.as_ref(), definition.span),
                None if parameter.passing == Passing::ByName => Value::returning(self.default_of(parameter)),
                None => self.default_of(parameter),
            };
            grows |= self.destructure(&parameter.pattern, &value, definition, &|name| {
                locals.declared_by(parameter, name)
            });
        }
        let is_unit = function.result.as_ref().is_some_and(|ty| ty.name == "Unit");
        let wanted = match (wanted, &function.result) {
            (Wanted::Nothing, _) => wanted,
            _ if is_unit => Wanted::Nothing,
            // A lambda's result has the type that its context gives it.
            (_, None) if function.name.is_empty() && self.side == Side::Driver => Wanted::Expected,
            (_, result) => self.wanted_as(self.owner(), result.as_ref()),
        };
        if !function.name.is_empty() {
            self.returns_to = Some((address(definition), wanted));
        }
        let result = match &function.body {
            Some(body) if self.is_due(address(definition), wanted) | grows => {
                let value = self.evaluate(body, wanted);
                self.as_declared(value, body, function.result.as_ref())
            }
            _ => Value::default(),
        };
        self.remember(address(definition), &result, wanted)
    }

    /// The code has not yet been evaluated like this in this pass.
    fn is_due(&mut self, code: Address, wanted: Wanted) -> bool {
        self.evaluated.insert((code, self.frame, self.side, wanted))
    }

    /// Adds `result` to those of `code`, and returns them all.
    fn remember(&mut self, code: Address, result: &Value<'p>, wanted: Wanted) -> Value<'p> {
        if wanted == Wanted::Nothing {
            return Value::scalar();
        }
        self.store.add(Cell::Result(self.frame, code), result);
        self.store.get(Cell::Result(self.frame, code))
    }

    /// Calls a function value. A parameter that `arguments` leaves out may be anything that holds nothing.
    pub fn apply(
        &mut self,
        function: &Value<'p>,
        arguments: &[Value<'p>],
        span: Span,
        wanted: Wanted,
    ) -> Value<'p> {
        match &function.shape {
            Shape::Closure { code: Node(code), frame } => {
                self.apply_closure(code, *frame, arguments, span, wanted)
            }
            Shape::Method(method) => {
                let Some(signature) = method.member.signature() else { return Value::widen([function]) };
                let passed = spread(signature, arguments);
                let result =
                    self.invoke(&method.receiver, method.member, passed, address(signature), span, None);
                curried(signature, result, function, arguments)
            }
            shape => {
                let reason = match shape {
                    Shape::Library(_) | Shape::Known { .. } => Reason::UnknownCallee("apply".to_owned()),
                    _ => Reason::Callback,
                };
                arguments.iter().for_each(|argument| self.give_away(argument, span, &reason));
                let result = match shape {
                    Shape::Returning(result) => Value::clone(result),
                    Shape::Known { element, .. } => Value::widen([&**element]),
                    _ => Value::widen([function]),
                };
                if arguments.iter().any(Value::is_holder) {
                    Value::widen(arguments.iter().chain([&result]))
                } else {
                    result
                }
            }
        }
    }

    fn apply_closure(
        &mut self,
        code: &'p Expr,
        frame: FrameId,
        arguments: &[Value<'p>],
        span: Span,
        wanted: Wanted,
    ) -> Value<'p> {
        if let Kind::Def(function) = &code.kind {
            let result = self.run_local(code, frame, spread(function, arguments), address(code), span, None);
            let itself = self.within(frame, |this| Value::unknown().needing(&this.captured_by(code)));
            return curried(function, result, &itself, arguments);
        }
        let result = self.within(frame, |this| {
            this.returns_to = this.return_targets.get(&(address(code), frame)).copied().flatten();
            match &code.kind {
                Kind::Lambda(function) => this.run(function, code, spread(function, arguments), wanted),
                _ if this.is_due(address(code), wanted) => {
                    let value =
                        this.evaluate(code, if wanted == Wanted::Value { Wanted::Expected } else { wanted });
                    this.remember(address(code), &value, wanted)
                }
                _ => this.remember(address(code), &Value::default(), wanted),
            }
        });
        self.note_calls_of(code.span, frame, span);
        result
    }

    /// Reads a parameter that was passed by name.
    pub fn force(&mut self, thunk: &Value<'p>, span: Span) -> Value<'p> {
        match thunk.shape {
            // The argument was a lambda, and to evaluate it is not to call it.
            Shape::Closure { code: Node(Expr { kind: Kind::Lambda(_), .. }), .. } => thunk.clone(),
            _ => self.apply(thunk, &[], span, Wanted::Value),
        }
    }

    /// Calls the local `def` that `definition` defined in the frame `enclosing`.
    pub fn run_local(
        &mut self,
        definition: &'p Expr,
        enclosing: FrameId,
        passed: Passed<'p>,
        call: Address,
        span: Span,
        makes: Option<BroadcastId>,
    ) -> Value<'p> {
        let Kind::Def(function) = &definition.kind else { return Value::unknown() };
        let outer = self.store.frame(enclosing);
        let frame = Frame {
            owner: outer.owner,
            locals: Rc::clone(&outer.locals),
            code: (address(definition), definition.span),
            enclosing: Some(enclosing),
            caller: Some(self.frame),
            entry: Some(self.place(span)),
            makes: makes.or(self.current().makes),
        };
        let frame = self.store.enter(Caller::Call(self.frame, call), address(definition), || frame);
        self.run_in(frame, function, definition, passed, span)
    }

    pub fn run_in(
        &mut self,
        frame: FrameId,
        function: &'p Function,
        definition: &'p Expr,
        passed: Passed<'p>,
        span: Span,
    ) -> Value<'p> {
        if self.store.stack(frame).nth(MAX_CALL_DEPTH).is_some() {
            let this = self.store.this(frame);
            let captured = Value::unknown().needing(&self.within(frame, |this| this.captured_by(definition)));
            let all = Value::widen(passed.iter().flatten().chain([&this, &captured]));
            self.obstruct(&all, span, &Reason::Limit);
            return all;
        }
        self.within(frame, |this| this.run(function, definition, passed, Wanted::Value))
    }
}

/// Gives `arguments` to the first parameters. Where their numbers differ, one is a tuple of the others.
fn spread<'p>(function: &Function, arguments: &[Value<'p>]) -> Passed<'p> {
    let first = function.parameters.iter().take_while(|parameter| parameter.list == 0);
    let given = |(index, parameter): (usize, &Parameter)| {
        let value = match (arguments, first.clone().count()) {
            ([], _) => return None,
            (_, count) if count == arguments.len() => arguments[index].clone(),
            ([only], _) => only.part(index),
            (_, 1) => Value::tuple(arguments.iter().cloned()),
            _ => Value::widen(arguments),
        };
        Some(match parameter.passing {
            Passing::Value => value,
            Passing::ByName => Value::returning(value),
            Passing::Repeated => Value::widen(arguments),
        })
    };
    first.clone().enumerate().map(given).collect()
}

/// A method with several lists of parameters, called as a function, returns a function for the rest.
fn curried<'p>(
    function: &Function,
    result: Value<'p>,
    itself: &Value<'p>,
    arguments: &[Value<'p>],
) -> Value<'p> {
    let has_more =
        function.parameters.iter().any(|parameter| parameter.list > 0 && !parameter.modifiers.implicit);
    if has_more { Value::widen(arguments.iter().chain([itself, &result])) } else { result }
}
