//! The calls that the proof cannot read: of a library's method with no row, or on a value of unknown type.

use super::calls::Selection;
use super::evaluator::{Evaluator, Side, Wanted};
use super::obstacle::Reason;
use super::stops::Callee;
use super::value::{Evaluation, Shape, Value};
use crate::model::{self, Effect, Family, Method, trusted};
use crate::semantic::Member;
use crate::syntax::tree::{Argument, Expr, Function, Kind, Parameter, Passing, Role};

/// It is written in braces, as an argument that is passed by name usually is.
fn is_block(argument: &Argument) -> bool {
    matches!(argument.value.kind, Kind::Block(_))
}

impl<'p> Evaluator<'_, 'p> {
    /// A method of a value of unknown type. No row applies to it, since a `Future` has a `map` too.
    pub fn method_of_unknown(&mut self, receiver: Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let (Selection { name, lists, expr }, arity) = (selection, selection.arity());
        let row = |family| model::method(family, name, arity);
        let is_logging = row(Family::Unknown) == Some(Method::INSPECT);
        if is_logging
            && !receiver.is_holder()
            && !self.symbols.defines_method(name)
            && !selection.arguments().any(is_block)
        {
            return self.log(selection);
        }
        let is_tabled = [Family::Rdd, Family::Dataset, Family::Collection, Family::Option]
            .into_iter()
            .any(|family| row(family).is_some());
        // A library's own method may be called `save`, but what is called on work may be Spark's.
        if !is_tabled || (self.calls.describes(name) && !receiver.is_holder()) {
            return self.call_unknown(&receiver, name, lists, expr);
        }
        self.note_release(&receiver, expr);
        let reason = Reason::UnknownReceiver(name.to_owned());
        self.give_arguments_away(&receiver, name, lists, expr, (&reason, &reason))
    }

    /// A call that the proof cannot read.
    pub fn call_unknown(
        &mut self,
        receiver: &Value<'p>,
        name: &str,
        lists: &'p [Vec<Argument>],
        expr: &'p Expr,
    ) -> Value<'p> {
        let row = model::method(Family::Unknown, name, lists.first().map_or(0, Vec::len));
        if row.is_none() && !trusted::starts_a_thread(name) && self.calls.describes(name) {
            return self.configured(receiver, name, lists, expr);
        }
        let is_bare = matches!(&receiver.shape, Shape::Library(path) if path.qualifier().is_empty());
        if trusted::may_stop(name) && (receiver.is_untyped() || is_bare) {
            self.note_call(expr.span, Callee::Stop);
        }
        self.note_release(receiver, expr);
        let starts = trusted::starts_a_thread(name)
            || row.is_some_and(|row| matches!(row.effect, Effect::Start | Effect::Output | Effect::Register));
        let (reason, by_name) = if starts {
            (Reason::Started(name.to_owned()), Reason::Started(name.to_owned()))
        } else {
            (Reason::UnknownCallee(name.to_owned()), Reason::ByName(name.to_owned()))
        };
        self.give_arguments_away(receiver, name, lists, expr, (&reason, &by_name))
    }

    /// A value of unknown type that may have the handle in it may be the handle.
    fn note_release(&mut self, receiver: &Value<'p>, expr: &'p Expr) {
        if let Kind::Call(call) = &expr.kind
            && let Role::Release(verb) = call.role
        {
            self.release(receiver, verb, expr.span);
        }
    }

    /// Any holder that the call is given is an obstacle, for the first of the two reasons. So is, for the second, any
    /// argument that names one and may be passed by name. The result may hold all of them.
    pub fn give_arguments_away(
        &mut self,
        receiver: &Value<'p>,
        name: &str,
        lists: &'p [Vec<Argument>],
        expr: &'p Expr,
        (reason, by_name): (&Reason, &Reason),
    ) -> Value<'p> {
        let mut all = vec![receiver.clone()];
        self.give_away(receiver, expr.span, reason);
        for argument in lists.iter().flatten() {
            let value = self.value(&argument.value);
            if value.has_context() && trusted::closes_its_argument(name) {
                self.note_call(expr.span, Callee::Stop);
            }
            self.give_away(&value, expr.span, reason);
            let code = Value::unknown().needing(&self.captured_by(&argument.value));
            let is_started = matches!(reason, Reason::Started(_));
            if !value.is_holder()
                && code.is_holder()
                && (is_started || is_block(argument) || !self.takes_values(receiver, name))
            {
                self.obstruct(&code, expr.span, by_name);
                all.push(code);
            }
            all.push(value);
        }
        let all = Value::widen(&all);
        self.hold_during(&all, expr.span);
        all
    }

    /// The method is known to take no argument by name. In a task, so is a method of a value of unknown type,
    /// unless the project has one of that name which does.
    fn takes_values(&self, receiver: &Value<'p>, name: &str) -> bool {
        let by_value = |parameters: &[Parameter]| parameters.iter().all(|it| it.passing != Passing::ByName);
        let has_values = |it: &Member| it.signature().is_none_or(|it: &Function| by_value(&it.parameters));
        match &receiver.shape {
            Shape::Library(path) if trusted::evaluates_arguments(path.written()) => true,
            // It may be a library of effects, as in `IO(b.value)`.
            Shape::Library(_) if !trusted::is_arithmetic(name) => false,
            Shape::Instance(instance) if instance.class.name() == name => {
                by_value(&instance.class.header().parameters)
                    && instance.class.own_members("this").iter().all(has_values)
            }
            Shape::Known {
                family: Family::Iterator | Family::Collection,
                evaluation: Evaluation::Lazy,
                ..
            } => false,
            _ if trusted::is_arithmetic(name) => true,
            _ => self.side == Side::Task && !self.symbols.may_take_argument_by_name(name),
        }
    }

    /// A method that the user has described under `[calls]`. Their word is taken for it.
    fn configured(
        &mut self,
        receiver: &Value<'p>,
        name: &str,
        lists: &'p [Vec<Argument>],
        expr: &'p Expr,
    ) -> Value<'p> {
        let mut given = self.values(lists);
        given.push(receiver.clone());
        for function in given.iter().filter(|value| value.is_function()) {
            self.apply(function, &[], expr.span, Wanted::Nothing);
        }
        let all = Value::widen(&given);
        self.hold_during(&all, expr.span);
        let is_among = |names: &[String]| names.iter().any(|listed| listed == name);
        if is_among(&self.calls.eager) {
            self.run_job(&all.held(), expr.span);
        }
        if is_among(&self.calls.releases) {
            self.obstruct(&all, expr.span, &Reason::Released(name.to_owned()));
        }
        // The method may read any handle that it is given.
        self.record.each(&all.handles(), |uses| uses.is_read_in_task = true);
        if !is_among(&self.calls.lazy) {
            return Value::unknown();
        }
        match given.iter().find(|value| matches!(value.family(), Family::Rdd | Family::Dataset)) {
            Some(work) => Value::known(work.family(), Evaluation::Lazy, Value::widen([&work.element()]))
                .needing(&all.held()),
            None => all,
        }
    }

    /// A logger's method. It may take its message by name, but it does not keep it.
    pub fn log(&mut self, selection: Selection<'p>) -> Value<'p> {
        for value in self.values(selection.lists) {
            self.give_away(&value, selection.span(), &Reason::UnknownCallee(selection.name.to_owned()));
        }
        Value::unknown()
    }
}
