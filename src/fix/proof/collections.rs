//! The rows of local collections, options and iterators.
//!
//! A lazy collection keeps the code that computes its elements in [`Value::needs`], until a method forces it.

use super::calls::Selection;
use super::evaluator::{Evaluator, Side, Wanted};
use super::obstacle::Reason;
use super::store::{Cell, address};
use super::types;
use super::value::{Evaluation, Shape, Value};
use crate::model::{self, Effect, Family, Idiom, Method, trusted};
use crate::semantic::{Declaration, LocalId, Term};
use crate::syntax::tree::{Binder, Expr, Kind, Let};

impl<'p> Evaluator<'_, 'p> {
    /// `Seq(a, b)`, `Some(x)`, `Try { … }`, `Array.fill(n)(x)`, `Iterator.continually(x)`.
    pub fn collection_literal(&mut self, family: Family, class: &str, selection: Selection<'p>) -> Value<'p> {
        let Selection { name, lists, expr } = selection;
        let written = selection.call().map_or(&[][..], |call| &call.types);
        let written: Vec<_> = written.iter().map(|ty| self.declared(ty)).collect();
        let declared = match &written[..] {
            [] => Value::unknown(),
            [only] => only.clone(),
            several => Value::tuple(several.iter().cloned()),
        };
        let given = self.values(lists);
        let element = match (selection.idiom(), lists) {
            (Idiom::Empty | Idiom::Apply, []) => Value::default(),
            (Idiom::Apply, [list]) => {
                let each = list
                    .iter()
                    .zip(&given)
                    .map(|(it, value)| if it.spread { value.element() } else { value.clone() });
                each.fold(Value::default(), |all, value| all.join(&value))
            }
            (Idiom::Allocate, [sizes]) if sizes.len() == 1 => declared.clone(),
            (Idiom::Repeat, [.., last]) if last.len() == 1 && lists[0].len() == 1 => {
                given[given.len() - 1].clone()
            }
            (Idiom::Tabulate, [sizes, last]) if last.len() == 1 && sizes.len() == 1 => {
                self.apply(&given[1], &[Value::scalar()], expr.span, Wanted::Value)
            }
            _ => {
                let reason = Reason::UnknownCallee(format!("{class}.{name}"));
                given.iter().for_each(|value| self.give_away(value, expr.span, &reason));
                let mut all = Value::widen(&given);
                if family == Family::Iterator {
                    all = all.needing(&self.captured_by(expr));
                }
                self.hold_during(&all, expr.span);
                return all;
            }
        };
        let mut element = types::refined(element, &declared);
        if let Shape::Handle(handle) = &mut element.shape
            && trusted::drops_null(class)
        {
            handle.ownership = handle.ownership.without_null();
        }
        if family == Family::Iterator {
            let code = self.captured_by(expr);
            return Value::known(family, Evaluation::Lazy, element).needing(&code);
        }
        Value::known(
            family,
            if trusted::is_strict_class(class) { Evaluation::Strict } else { Evaluation::StrictAsMade },
            element,
        )
    }

    /// The local that `receiver` is, if the collection in it was made there. Nothing else can have it, unless
    /// this member passes it on, and the proof sees that.
    fn own_collection(&self, receiver: &'p Expr, method: &str) -> Option<LocalId> {
        let locals = &self.current().locals;
        let local = locals.named_by(receiver)?;
        let Declaration::Statement(Expr { kind: Kind::Let(binding), .. }) = locals.get(local).declaration
        else {
            return None;
        };
        // These build a new collection and assign it, whatever the variable had.
        if binding.binder == Binder::Var
            && matches!(Idiom::of(method), Idiom::Rebuild | Idiom::RebuildWithAll)
        {
            return Some(local);
        }
        let is_reassigned = binding.binder == Binder::Var && !locals.get(local).assignments.is_empty();
        (self.is_new_collection(binding) && !is_reassigned && binding.pattern.name().is_some())
            .then_some(local)
    }

    /// `binding` starts with a collection that nothing else has.
    fn is_new_collection(&self, binding: &'p Let) -> bool {
        let Some(initial) = binding.value.as_ref().map(Expr::peeled) else { return false };
        let is_class = |name: &str, at: &Expr| {
            let is_librarys =
                matches!(self.symbols.resolve_term(self.owner(), at.span.start, name), Term::Library(_));
            model::class(name) == Some(Family::Collection) && is_librarys
        };
        match &initial.kind {
            Kind::New(class) => {
                class.body.is_empty() && class.parents.iter().all(|parent| is_class(&parent.name, initial))
            }
            Kind::Call(call) => {
                let object = call.receiver.as_ref().and_then(Expr::last_name);
                let is_literal = is_class(&call.name, initial) && call.lists.len() == 1;
                let lists = match Idiom::of(&call.name) {
                    Idiom::Empty => Some(0),
                    Idiom::Apply | Idiom::Allocate => Some(1),
                    Idiom::Repeat | Idiom::Tabulate => Some(2),
                    _ => None,
                };
                is_literal
                    || (object.is_some_and(|name| is_class(name, initial)) && Some(call.lists.len()) == lists)
            }
            _ => false,
        }
    }

    /// `x op= e` may be `x = x op e`, and a collection that is not surely strict may take `e` by name.
    pub fn reassign(&mut self, target: &'p Expr, current: &Value<'p>, selection: Selection<'p>) {
        let is_strict = match current.shape {
            Shape::Known { family, evaluation, .. } => {
                !types::is_local(family) || evaluation != Evaluation::Lazy
            }
            _ => current.shape == Shape::Scalar,
        };
        if is_strict || !trusted::may_assign_lazily(selection.name) {
            return;
        }
        let code: Vec<_> = selection.arguments().map(|argument| self.captured_by(&argument.value)).collect();
        let code = code.iter().fold(Value::default(), Value::needing);
        if code.is_holder() {
            self.record.deferred.push(self.place(selection.span()));
        }
        let locals = &self.current().locals;
        let is_var = |&local: &LocalId| matches!(locals.get(local).declaration, Declaration::Statement(it) if it.binder() == Some(Binder::Var));
        match locals.named_by(target).filter(is_var) {
            Some(local) => _ = self.store.add(self.store.local(self.frame, local), &code),
            None => self.obstruct(&code, selection.span(), &Reason::Stored),
        }
    }

    /// A call that puts its arguments into its receiver, or `None` if this is not one.
    pub fn add_to(&mut self, receiver: &Value<'p>, selection: Selection<'p>) -> Option<Value<'p>> {
        let Selection { name, lists, expr } = selection;
        let effect = model::method(Family::Collection, name, selection.arity()).map(|row| row.effect);
        // A stream's `append` changes nothing, and takes its argument by name.
        if lists.is_empty()
            || receiver.family() == Family::Iterator
            || !trusted::may_add(name, selection.arity())
        {
            return None;
        }
        let given = self.values(lists);
        let element = match &given[..] {
            [many] if effect == Some(Effect::AddAll) || selection.idiom() == Idiom::RebuildWithAll => {
                many.element().needing(&many.needs)
            }
            [one] if !selection.arguments().any(|argument| argument.spread) => one.clone(),
            [Value { shape: Shape::Scalar, .. }, one]
                if selection.idiom() == Idiom::Update
                    && !matches!(receiver.element().shape, Shape::Tuple(_)) =>
            {
                one.clone()
            }
            [_, _]
                if matches!(receiver.element().shape, Shape::Tuple(_))
                    && matches!(selection.idiom(), Idiom::Update | Idiom::Put) =>
            {
                Value::tuple(given.clone())
            }
            _ => Value::widen(&given),
        };
        let all = Value::widen(given.iter().chain([receiver]));
        self.mention(&all, expr.span);
        let target = selection.call().and_then(|call| call.receiver.as_ref());
        match (target.and_then(|target| self.own_collection(target, name)), &receiver.shape) {
            (Some(local), &Shape::Known { family, evaluation, .. })
                if !given.iter().any(Value::is_function) || given.len() == 1 =>
            {
                self.store
                    .add(self.store.local(self.frame, local), &Value::known(family, evaluation, element));
            }
            _ => {
                given.iter().for_each(|value| self.give_away(value, expr.span, &Reason::Stored));
                // What goes in by another name may be someone else's broadcast.
                self.obstruct(receiver, expr.span, &Reason::Unmodelled);
            }
        }
        Some(if model::is_operator(name) && !all.is_holder() { receiver.clone() } else { all })
    }

    pub fn collection_row(
        &mut self,
        row: Method,
        receiver: Value<'p>,
        selection: Selection<'p>,
    ) -> Value<'p> {
        let Selection { name, lists, expr } = selection;
        let Shape::Known { family, evaluation, .. } = receiver.shape else {
            return Value::widen([&receiver]);
        };
        if evaluation == Evaluation::Lazy && family != Family::Option {
            // Its elements are computed between the calls of a function that it is given.
            self.hold_during(&Value::unknown().needing(&receiver.needs), expr.span);
        }
        if row.effect == Effect::Run {
            return self.values(lists).pop().unwrap_or_default();
        }
        let own = if matches!(row.effect, Effect::With | Effect::Keep) && row.result == Family::Collection {
            receiver.element()
        } else {
            receiver.taken_element()
        };
        let given = self.values(lists);
        // What does not look like a function may still be a method that became one, and may keep the elements.
        let may_be_called = |value: &Value| !value.is_function() && value.shape != Shape::Scalar;
        if trusted::uses_an_implicit(name) && own.shape != Shape::Scalar && self.side == Side::Driver
            || !trusted::takes_data(name) && given.last().is_some_and(may_be_called)
        {
            self.give_away(&own, expr.span, &Reason::UnknownCallee(name.to_owned()));
        }
        let all = Value::widen(given.iter().chain([&receiver]));
        self.mention(&all, expr.span);
        let is_called = !lists.is_empty() || trusted::takes_no_arguments(name);
        let result = match (row.effect, &given[..]) {
            (Effect::Fold, [zero, function]) if lists.len() == 2 => {
                return self.fold(&own, zero, function, selection);
            }
            (Effect::Each | Effect::Inspect, _)
                if row.result == Family::Scalar && is_called && !trusted::writes_elements(name) =>
            {
                for function in given.iter().filter(|value| value.is_function() || row.effect == Effect::Each)
                {
                    self.apply(function, std::slice::from_ref(&own), expr.span, Wanted::Nothing);
                }
                // The sum of elements that hold a broadcast is made by code that the proof has not read.
                let is_sum = selection.idiom() == Idiom::Sum && own.shape != Shape::Scalar;
                return if is_sum { Value::widen([&own]) } else { Value::scalar() };
            }
            (_, [default, function])
                if family == Family::Option && selection.idiom() == Idiom::Fold && lists.len() == 2 =>
            {
                return default.join(&self.apply(function, &[own], expr.span, Wanted::Value));
            }
            (Effect::Pick, _) if is_called => {
                return self.pick(&receiver, &given, selection);
            }
            _ => self.new_elements(row, &receiver, &own, &given, selection),
        };
        let result = if trusted::views_keys(name) { result.needing(&receiver.needs) } else { result };
        let is_table_gap = matches!(
            row.effect,
            Effect::Other | Effect::Remove | Effect::Clear | Effect::Add | Effect::AddAll
        ) && !matches!(selection.idiom(), Idiom::Convert | Idiom::Fold);
        if trusted::writes_elements(name) || is_table_gap {
            self.obstruct(&Value::widen([&result, &own]), expr.span, &Reason::Unmodelled);
        }
        let is_strict = (trusted::forces(name) && lists.iter().all(Vec::is_empty))
            || (family == Family::Option
                && row.result == Family::Option
                && is_called
                && !trusted::keeps_elements_lazily(name))
            || (evaluation != Evaluation::Lazy && trusted::stays_strict(name) && row.result != Family::Iterator
                // `:::` and `++` of a list keep or copy their argument, which may be lazy.
                && given.iter().all(|value| value.is_function() || value.needs.is_empty())
                // A further list may have an ordering, which the result keeps.
                && (lists.len() < 2 || !given.last().is_some_and(Value::is_holder)));
        let family = match row.result {
            Family::Collection if family == Family::Iterator && !is_strict => Family::Iterator,
            other => other,
        };
        if is_strict && (is_called || !all.is_holder() || trusted::keeps_elements(name)) {
            let is_typed = trusted::forces(name)
                || (evaluation == Evaluation::Strict && !trusted::may_widen_the_type(name));
            return Value::known(
                family,
                if is_typed { Evaluation::Strict } else { Evaluation::StrictAsMade },
                result,
            );
        }
        // A lazy collection may take an argument by name, as `++` does.
        let mut needs = all.held();
        if !trusted::takes_values(name) {
            for argument in selection.arguments() {
                needs = needs.with(&self.captured_by(&argument.value));
            }
        }
        let family = if family == Family::Scalar { Family::Unknown } else { family };
        Value::known(family, Evaluation::Lazy, result).needing(&needs)
    }

    /// The elements of the result of a method that keeps, maps or mixes those of its receiver.
    fn new_elements(
        &mut self,
        row: Method,
        receiver: &Value<'p>,
        own: &Value<'p>,
        given: &[Value<'p>],
        selection: Selection<'p>,
    ) -> Value<'p> {
        let (name, span) = (selection.name, selection.span());
        let (elements, idiom) = (std::slice::from_ref(own), selection.idiom());
        match (row.effect, given) {
            (Effect::Map, [function]) if matches!(idiom, Idiom::Map | Idiom::Collect) => {
                self.apply(function, elements, span, Wanted::Value)
            }
            (Effect::FlatMap, [function]) => {
                let result = self.apply(function, elements, span, Wanted::Value);
                // `Option.flatMap` returns that very result, and a collection reads it to its end.
                result.element()
            }
            (Effect::With, [one]) => own.join(one),
            (Effect::Mix, [other]) if idiom == Idiom::Zip => Value::tuple([own.clone(), other.element()]),
            (Effect::Mix, []) if idiom == Idiom::ZipWithIndex => Value::tuple([own.clone(), Value::scalar()]),
            (Effect::Mix | Effect::Other, []) if idiom == Idiom::Convert => own.clone(),
            (Effect::Keep, _) if trusted::keeps_elements(name) || trusted::keeps_elements_lazily(name) => {
                let mut element = own.clone();
                for value in given.iter().filter(|value| value.shape != Shape::Scalar) {
                    if value.is_function() {
                        let input =
                            if idiom == Idiom::SortWith { vec![own.clone(); 2] } else { elements.to_vec() };
                        self.apply(value, &input, span, Wanted::Nothing);
                    } else {
                        element = element.join(&value.element());
                    }
                }
                element
            }
            // The elements may be lazy parts of the receiver, as those of `tails` are, or run an argument later.
            _ => {
                let mut element = self.mixed(own, given, selection).needing(&receiver.needs);
                if matches!(receiver.shape, Shape::Known { evaluation: Evaluation::Lazy, .. }) {
                    for argument in selection.arguments() {
                        element = element.needing(&self.captured_by(&argument.value));
                    }
                }
                element
            }
        }
    }

    /// Anything that can be made of the elements, the arguments and the results of the functions among them.
    fn mixed(&mut self, own: &Value<'p>, given: &[Value<'p>], selection: Selection<'p>) -> Value<'p> {
        let made = Cell::Result(self.frame, address(selection.expr));
        let data = given.iter().filter(|value| !value.is_function());
        self.store.add(made, &Value::widen(data.chain([own])));
        for function in given.iter().filter(|value| value.is_function()) {
            let input = self.store.get(made);
            let result = self.apply(function, &[input], selection.span(), Wanted::Value);
            self.store.add(made, &Value::widen([&result]));
        }
        self.store.get(made)
    }

    /// One of the elements, the default, or what a function makes of them.
    fn pick(&mut self, receiver: &Value<'p>, given: &[Value<'p>], selection: Selection<'p>) -> Value<'p> {
        let own = receiver.taken_element();
        // A map's elements are pairs, and a map with a default runs code of its own.
        let is_pair = matches!(own.shape, Shape::Tuple(_)) && receiver.family() != Family::Option;
        match (selection.idiom(), given) {
            (Idiom::Element, []) => own,
            (Idiom::Apply, [_])
                if !is_pair && receiver.needs.is_empty() && own.shape != Value::unknown().shape =>
            {
                own
            }
            (Idiom::GetOrElse, [default]) => own.join(default),
            (Idiom::GetOrElse, [_, default]) if is_pair => own.part(1).join(default),
            (Idiom::Reduce, [function]) => self.fold(&own, &own, function, selection),
            _ => self.mixed(&own, given, selection).needing(&receiver.needs),
        }
    }

    fn fold(
        &mut self,
        own: &Value<'p>,
        zero: &Value<'p>,
        function: &Value<'p>,
        selection: Selection<'p>,
    ) -> Value<'p> {
        let total = Cell::Result(self.frame, address(selection.expr));
        self.store.add(total, zero);
        let input = match selection.idiom() {
            Idiom::FoldLeft => [self.store.get(total), own.clone()],
            Idiom::FoldRight => [own.clone(), self.store.get(total)],
            _ => [0; 2].map(|_| self.store.get(total).join(own)),
        };
        let result = self.apply(function, &input, selection.span(), Wanted::Value);
        self.store.add(total, &result);
        self.store.get(total)
    }
}
