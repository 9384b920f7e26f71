//! Finds the row of the method table for a call, and applies the rows of Spark's own types.

use super::calls::Selection;
use super::evaluator::{Evaluator, Side, Wanted};
use super::obstacle::Reason;
use super::store::{Cell, address};
use super::types::{self, is_local};
use super::value::{Broadcasts, Evaluation, Node, Shape, Value};
use crate::model::{self, Effect, Family, Idiom, Method, trusted};
use crate::semantic::LibraryPath;
use crate::syntax::tree::{Kind, Literal};

fn lazy<'p>(family: Family, element: Value<'p>) -> Value<'p> {
    Value::known(family, Evaluation::Lazy, element)
}

impl<'p> Evaluator<'_, 'p> {
    /// A name that the project does not define, with its arguments if it has any.
    pub fn library_term(&mut self, path: LibraryPath, selection: Selection<'p>) -> Value<'p> {
        let (name, qualifier, arity) = (path.name(), path.qualifier(), selection.arity());
        let object = qualifier.rsplit('.').next().unwrap_or_default();
        let class = |name| model::class(name).filter(|&family| is_local(family));
        if model::is_modelled_package(qualifier) {
            if let Some(family) = class(name)
                && (!selection.lists.is_empty() || Idiom::of(name) == Idiom::Empty)
            {
                return self.collection_literal(family, name, Selection { name: "apply", ..selection });
            }
            if Idiom::of(name) == Idiom::Block && selection.lists.len() == 1 {
                return self.values(selection.lists).pop().unwrap_or_default();
            }
        }
        let outer = qualifier.strip_suffix(object).unwrap_or_default().trim_end_matches('.');
        if let Some(family) = class(object)
            && model::is_modelled_package(outer)
        {
            return self.collection_literal(family, object, selection);
        }
        if trusted::finds_a_session(name) {
            return Value::known(Family::Option, Evaluation::Strict, lazy(Family::Session, Value::unknown()));
        }
        let is_sql_function =
            || path.candidates().any(|full| full.strip_suffix(name) == Some(trusted::SQL_FUNCTIONS));
        let row = match model::method(Family::Functions, name, arity) {
            Some(row) if is_sql_function() && !selection.lists.is_empty() => Some((row, Family::Functions)),
            _ if qualifier.is_empty() => {
                model::method(Family::Predef, name, arity).map(|row| (row, Family::Predef))
            }
            // A row for all of a package's functions, as `math.*` is, does not cover its classes.
            _ if model::is_modelled_package(outer)
                && (arity == 0 || !name.starts_with(char::is_uppercase)) =>
            {
                model::object_method(object, name, arity).map(|row| (row, Family::Predef))
            }
            _ => None,
        };
        let itself = Value::from(Shape::Library(path.clone()));
        match row {
            // An import from a value, which is not resolved, may have brought the project's own function of this name.
            Some(_) if qualifier.is_empty() && self.imports_from_a_value(name) => {
                self.call_unknown(&itself, name, selection.lists, selection.expr)
            }
            Some((row, family)) => self.row(row, lazy(family, Value::default()), selection),
            // A lower-case name with no qualifier may as well be a value that the class inherits from a library.
            None if selection.lists.is_empty()
                && qualifier.is_empty()
                && !name.starts_with(char::is_uppercase)
                && !model::is_package(name) =>
            {
                Value::unknown()
            }
            None if selection.lists.is_empty() && !trusted::may_stop(name) => itself,
            None if trusted::family_with(selection.name, arity).is_some()
                || model::method(Family::Rdd, selection.name, arity).is_some()
                    && !trusted::evaluates_arguments(qualifier) =>
            {
                self.method_of_unknown(Value::unknown(), selection)
            }
            None => self.call_unknown(&itself, selection.name, selection.lists, selection.expr),
        }
    }

    fn imports_from_a_value(&self, name: &str) -> bool {
        self.may_be_projects(name) && self.symbols.has_unresolved_import(self.owner(), &self.current().locals)
    }

    /// A method of a value whose type the table has.
    pub fn method_of_table(&mut self, receiver: Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let (Selection { name, lists, expr }, family) = (selection, receiver.family());
        if is_local(family)
            && let Some(result) = self.add_to(&receiver, selection)
        {
            return result;
        }
        let involves_holder = receiver.is_holder()
            || selection.arguments().any(|argument| !self.captured_by(&argument.value).is_empty());
        if involves_holder
            && !trusted::is_surely_a_member(name, selection.arity())
            && self.may_be_projects(name)
            && self.symbols.may_extend(family, name)
        {
            return self.call_unknown(&receiver, name, lists, expr);
        }
        // A value whose type was only guessed to be an RDD may be a Dataset.
        if family == Family::Rdd
            && let Some(by_function) = trusted::groups_an_rdd_by_function(name)
            && selection.arguments().next().map_or(by_function, |first| match by_function {
                true => first.value.peeled().as_lambda().is_none(),
                false => first.value.as_literal().is_none() && !matches!(first.value.kind, Kind::New(_)),
            })
        {
            return self.method_of_table(
                lazy(Family::Dataset, receiver.element()).needing(&receiver.needs),
                selection,
            );
        }
        if family == Family::Dataset {
            let place = self.place(expr.span);
            self.record.each(&receiver.held(), |uses| {
                uses.cached_at = uses.cached_at.or(trusted::may_cache(name).then_some(place));
                uses.is_uncached |= trusted::drops_a_cache(name);
            });
        }
        match model::method_of(family, name, selection.arity()) {
            Some(row) if is_local(family) => self.collection_row(row, receiver, selection),
            Some(row) if family == Family::Scalar => {
                // A symbol or a string may have been converted to a column, whose method of this name builds work.
                let given = self.values(lists);
                given.iter().for_each(|value| {
                    self.give_away(value, expr.span, &Reason::UnknownCallee(name.to_owned()))
                });
                let all = Value::widen(&given);
                if all.is_holder() {
                    all
                } else {
                    // A range is strict, but `text.to(LazyList)` is not.
                    let receiver = selection.call().and_then(|call| call.receiver.as_ref()?.as_literal());
                    let is_range = matches!(receiver, Some(Literal::Integer(_)))
                        || (!given.is_empty() && given.iter().all(|value| value.shape == Shape::Scalar));
                    let is_strict = is_range || !trusted::takes_a_factory(name);
                    Value::known(
                        row.result,
                        if is_strict { Evaluation::Strict } else { Evaluation::Lazy },
                        Value::scalar(),
                    )
                }
            }
            Some(row) => self.row(row, receiver, selection),
            None if family == Family::Scalar && trusted::is_arithmetic(name) => {
                let given = self.values(lists);
                // A number that is added to a column, or to a library's vector, gives one of those.
                match given.iter().find(|value| value.shape != Shape::Scalar) {
                    Some(other) if other.is_holder() => Value::widen([other]),
                    Some(_) if name != "+" => Value::unknown(),
                    _ => Value::scalar(),
                }
            }
            // A string is a collection of characters too.
            None if family == Family::Scalar
                && model::method(Family::Collection, name, selection.arity()).is_some() =>
            {
                let result = self.method_of_table(
                    Value::known(Family::Collection, Evaluation::Strict, Value::scalar()),
                    selection,
                );
                Value::widen([&result]).needing(&self.captured_by(expr))
            }
            None => self.call_unknown(&receiver, name, lists, expr),
        }
    }

    /// A method of a value of unknown type. Its name, or that of a later call in the chain, may tell the type.
    pub fn method_of_unknown(&mut self, receiver: Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let (Selection { name, lists, expr }, arity) = (selection, selection.arity());
        let has_row = |family| model::method(family, name, arity).is_some();
        let is_tabled =
            [Family::Rdd, Family::Dataset, Family::Collection, Family::Option].into_iter().any(has_row);
        let told = trusted::family_with(name, arity);
        if !(is_tabled || told.is_some()) || self.may_be_projects(name) {
            return match model::method(Family::Unknown, name, arity) {
                Some(Method { effect: Effect::Inspect, .. })
                    if !receiver.is_holder() && !self.may_be_projects(name) =>
                {
                    self.log(selection)
                }
                _ => self.call_unknown(&receiver, name, lists, expr),
            };
        }
        let first_guess = match receiver.shape {
            Shape::Unknown { first_guess: Some(Node(first)), .. } => first,
            _ => expr,
        };
        if let Some(family) = told
            && !std::ptr::eq(first_guess, expr)
        {
            self.receivers.entry(address(first_guess)).or_insert(family);
        }
        // No RDD, stream or future can be used in a task.
        let in_task = (self.side == Side::Task && has_row(Family::Collection)).then_some(Family::Collection);
        let family = in_task.or(self.receivers.get(&address(expr)).copied()).or(told);
        if let Some(family) = family.filter(|&family| model::method_of(family, name, arity).is_some()) {
            let typed = lazy(family, Value::widen([&receiver])).needing(&receiver.needs);
            let result = self.method_of_table(typed, selection);
            // What it returns is a collection only if the receiver was one.
            let is_sure = in_task.is_none() || result.is_holder() || told.is_some();
            return if is_sure { result } else { Value::unknown() };
        }
        if let Some(result) = self.add_to(&receiver, selection) {
            return result;
        }
        self.run_unread(expr.span);
        let reason = Reason::UnknownReceiver(name.to_owned());
        let mut all = self.values(lists);
        for value in &all {
            if value.is_function() && trusted::is_run_for_effect(name) {
                self.obstruct(value, expr.span, &reason);
                self.apply(value, &[], expr.span, Wanted::Nothing);
            } else {
                self.give_away(value, expr.span, &reason);
            }
        }
        self.obstruct(&receiver, expr.span, &reason);
        all.push(receiver);
        let all = Value::widen(&all);
        self.hold_during(&all, expr.span);
        if [Family::Rdd, Family::Dataset]
            .into_iter()
            .filter_map(|family| model::method(family, name, arity))
            .any(|row| row.effect.is_action())
        {
            self.run_job(&all.held(), expr.span);
        }
        // Only a transformation gives its result the family of its receiver.
        let is_lazy = |family| {
            model::method(family, name, arity).is_some_and(|row| {
                matches!(row.effect, Effect::Lazy | Effect::Shuffle | Effect::Project | Effect::Same)
            })
        };
        let keeps_family =
            selection.idiom() != Idiom::Apply && (is_lazy(Family::Rdd) || is_lazy(Family::Dataset));
        let first_guess = keeps_family.then_some(Node(first_guess));
        Value { shape: Shape::Unknown { handles: all.handles(), first_guess }, ..all }
    }

    /// Calls a function whose first parameter is `first`, and drops its result.
    fn visit(&mut self, function: &Value<'p>, first: &Value<'p>, span: crate::source::Span) {
        let count = match function.shape {
            Shape::Closure { code: Node(code), .. } => code.as_lambda().map_or(1, |it| it.parameters.len()),
            _ => 1,
        };
        let arguments: Vec<_> = [first.clone()]
            .into_iter()
            .chain(std::iter::repeat_n(Value::unknown(), count.saturating_sub(1)))
            .collect();
        self.apply(function, &arguments, span, Wanted::Nothing);
    }

    /// A logger's method. It may take its message by name, but it does not keep it.
    fn log(&mut self, selection: Selection<'p>) -> Value<'p> {
        for value in self.values(selection.lists) {
            self.give_away(&value, selection.span(), &Reason::UnknownCallee(selection.name.to_owned()));
        }
        Value::unknown()
    }

    /// Applies a row of any family but the local collections.
    pub fn row(&mut self, row: Method, receiver: Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let (Selection { name, lists, expr }, family) = (selection, receiver.family());
        // `Using` closes its argument, which its row does not say.
        if !trusted::closes_its_argument(name) {
            self.clear(expr);
        }
        let waits = trusted::waits_for_an_action(family);
        if row.effect == Effect::Stop || (family == Family::Context && trusted::may_stop(name)) {
            self.note_stop(expr.span);
        }
        // A thread or a future runs code that it was given earlier.
        if family == Family::Future {
            self.run_unread(expr.span);
        }
        match row.effect {
            Effect::Lazy | Effect::Shuffle | Effect::Project if waits => {
                self.transformation(row, &receiver, selection)
            }
            Effect::Same | Effect::Checkpoint if waits => {
                self.log(selection);
                receiver
            }
            Effect::Action | Effect::Count | Effect::Aggregate | Effect::Stream if waits => {
                self.action(row, &receiver, selection)
            }
            Effect::Transform if lists.len() == 1 => {
                let function = self.values(lists).pop().unwrap_or_default();
                let result = self.apply(&function, &[receiver], expr.span, Wanted::Value);
                types::refined(result, &lazy(row.result, Value::unknown()))
            }
            Effect::Run if lists.len() == 1 => self.values(lists).pop().unwrap_or_default(),
            Effect::Inspect | Effect::Check if row.result == Family::Scalar => {
                self.inspect(&receiver, selection)
            }
            Effect::Inspect => {
                self.log(selection);
                let is_apart =
                    trusted::describes(name) || matches!(row.result, Family::Context | Family::Session);
                lazy(row.result, if is_apart { Value::unknown() } else { Value::widen([&receiver]) })
            }
            Effect::Throw | Effect::Exit => {
                self.inspect(&receiver, selection);
                Value::default()
            }
            effect => {
                let keeps =
                    matches!(effect, Effect::Start | Effect::Output | Effect::Batch | Effect::Register);
                let reason = if keeps {
                    Reason::Started(name.to_owned())
                } else {
                    Reason::UnknownCallee(name.to_owned())
                };
                let mut all = self.values(lists);
                // `sys.addShutdownHook` takes its body by name.
                if keeps {
                    let code: Vec<_> =
                        selection.arguments().map(|argument| self.captured_by(&argument.value)).collect();
                    all.extend(code.iter().map(|code| Value::unknown().needing(code)));
                }
                all.push(receiver);
                let batch = lazy(
                    if family == Family::StreamWriter { Family::Dataset } else { Family::Rdd },
                    Value::unknown(),
                );
                for value in &all {
                    if value.is_function()
                        && matches!(effect, Effect::Output | Effect::Batch)
                        && trusted::is_run_for_effect(name)
                    {
                        self.obstruct(value, expr.span, &reason);
                        self.visit(value, &batch, expr.span);
                    } else {
                        self.give_away(value, expr.span, &reason);
                    }
                }
                let all = Value::widen(&all);
                self.hold_during(&all, expr.span);
                if effect == Effect::Other {
                    self.run_job(&all.held(), expr.span);
                }
                lazy(row.result, all.clone()).needing(&if row.result == Family::Scalar {
                    Broadcasts::default()
                } else {
                    all.needs
                })
            }
        }
    }

    /// What the function of the method `name` is called with.
    fn task_input(name: &str, element: &Value<'p>, others: &Value<'p>) -> Vec<Value<'p>> {
        match Idiom::of(name) {
            Idiom::MapPartitionsWithIndex => vec![Value::scalar(), lazy(Family::Iterator, element.clone())],
            _ if trusted::takes_partitions(name) => vec![lazy(Family::Iterator, element.clone())],
            Idiom::Reduce => vec![element.join(others); 2],
            _ if trusted::takes_elements(name) => vec![element.clone()],
            _ => vec![Value::widen([element, others])],
        }
    }

    /// Evaluates the arguments of a method of Spark's, and runs its functions as tasks.
    ///
    /// It returns what the work needs, and what each argument brings to the elements of the result.
    fn tasks(
        &mut self,
        receiver: &Value<'p>,
        selection: Selection<'p>,
        wanted: Wanted,
    ) -> (Broadcasts, Vec<Value<'p>>) {
        let given = self.values(selection.lists);
        let is_data = |value: &&Value| matches!(value.shape, Shape::Known { .. });
        let mut brought: Vec<_> = given.iter().filter(is_data).map(Value::element).collect();
        brought.extend(given.iter().filter(|value| !is_data(value) && !value.is_function()).cloned());
        // A function that combines elements is given its own results too.
        let earlier = Cell::Result(self.frame, address(selection.expr));
        let others = Value::widen(brought.iter().chain([&self.store.get(earlier)]));
        let others = if others.is_holder() { others } else { Value::default() };
        let needs = Value::widen(given.iter().chain([receiver])).held();
        for value in &given {
            if value.is_untyped() || matches!(value.shape, Shape::Library(_) | Shape::Instance(_)) {
                self.obstruct(
                    &receiver.element(),
                    selection.span(),
                    &Reason::UnknownCallee(selection.name.to_owned()),
                );
            } else if value.is_function() {
                let input = Self::task_input(selection.name, &receiver.element(), &others);
                let result = self.on(Side::Task, |this| this.apply(value, &input, selection.span(), wanted));
                self.store.add(earlier, &Value::widen([&result]));
                brought.push(if trusted::flattens_results(selection.name) {
                    result.element()
                } else {
                    result
                });
            }
        }
        self.hold_during(&Value::unknown().needing(&needs), selection.span());
        (needs, brought)
    }

    fn transformation(&mut self, row: Method, receiver: &Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let (name, own) = (selection.name, receiver.element());
        let (needs, brought) = self.tasks(receiver, selection, Wanted::Value);
        let has_function = selection.arguments().count() == 1 || trusted::takes_partitions(name);
        let element = match brought.last() {
            Some(made)
                if has_function
                    && (trusted::maps_elements(name) || trusted::flattens_results(name))
                    && !own.is_holder() =>
            {
                if brought[..brought.len() - 1].iter().any(Value::is_holder) {
                    Value::widen(&brought)
                } else {
                    made.clone()
                }
            }
            _ if trusted::keeps_element_type(name) && !brought.iter().any(Value::is_holder) => own,
            _ if receiver.family() == Family::Context && trusted::yields_scalars(name) => Value::scalar(),
            Some(first)
                if receiver.family() == Family::Context && selection.idiom() == Idiom::Parallelize =>
            {
                if brought.iter().any(Value::is_holder) {
                    Value::widen(&brought)
                } else {
                    brought.first().unwrap_or(first).clone()
                }
            }
            _ => Value::widen(brought.iter().chain([&own])),
        };
        match row.result {
            Family::Collection | Family::Option if selection.idiom() == Idiom::Split => {
                Value::known(row.result, Evaluation::Strict, lazy(receiver.family(), element).needing(&needs))
            }
            Family::Collection | Family::Option | Family::Unknown => Value::widen([&element]).needing(&needs),
            family => lazy(family, element).needing(&needs),
        }
    }

    fn action(&mut self, row: Method, receiver: &Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let Selection { name, lists, expr } = selection;
        let own = receiver.element();
        let is_saved =
            own.has_function() || matches!(own.shape, Shape::Instance(_)) || !own.handles().is_empty();
        if is_saved && trusted::may_save_objects(receiver.family(), name) {
            self.obstruct(
                &Value::unknown().needing(&own.held()),
                expr.span,
                &Reason::Started(name.to_owned()),
            );
        }
        let is_whole = match row.effect {
            Effect::Aggregate => lists.len() > 1,
            _ => !lists.is_empty() || trusted::takes_no_arguments(name),
        };
        let (needs, mut result) = if row.effect == Effect::Aggregate && is_whole {
            self.aggregate(receiver, selection)
        } else {
            let wanted = if row.result == Family::Scalar { Wanted::Nothing } else { Wanted::Value };
            let (needs, brought) = self.tasks(receiver, selection, wanted);
            let element = receiver.element();
            let is_elements = matches!(selection.idiom(), Idiom::Collect | Idiom::Fetch | Idiom::First);
            let element = if is_elements { element } else { Value::widen(brought.iter().chain([&element])) };
            let result = if selection.idiom() == Idiom::First {
                element
            } else {
                Value::known(row.result, Evaluation::Strict, element)
            };
            (needs, result)
        };
        self.run_job(&needs, expr.span);
        if !is_whole {
            result = Value::widen([&result]).needing(&needs);
        } else if row.effect == Effect::Stream || trusted::waits_for_an_action(row.result) {
            // A checkpoint keeps the constraints and the order of its plan, and with them its functions.
            result = lazy(row.result, result.element()).needing(&needs);
        }
        result
    }

    /// `aggregate(zero)(add, merge)`. Each function is given the total so far.
    fn aggregate(&mut self, receiver: &Value<'p>, selection: Selection<'p>) -> (Broadcasts, Value<'p>) {
        let (total, given) =
            (Cell::Result(self.frame, address(selection.expr)), self.values(selection.lists));
        given.first().into_iter().for_each(|zero| _ = self.store.add(total, zero));
        let is_named = selection.arguments().any(|argument| argument.name.is_some());
        for (index, function) in
            given.iter().enumerate().skip(1).filter(|(_, value)| value.shape != Shape::Scalar)
        {
            let so_far = self.store.get(total);
            let next = match index {
                _ if is_named || given.len() == 2 => so_far.join(&receiver.element()),
                1 => receiver.element(),
                _ => so_far.clone(),
            };
            let result = self.on(Side::Task, |this| {
                this.apply(function, &[so_far, next], selection.span(), Wanted::Value)
            });
            self.store.add(total, &result);
        }
        let all = Value::widen(given.iter().chain([receiver]));
        self.hold_during(&all, selection.span());
        (all.held(), self.store.get(total))
    }
}
