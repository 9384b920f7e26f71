//! Finds the row of the method table for a call, and applies the rows of Spark's own types.

use super::calls::Selection;
use super::evaluator::{Evaluator, Side, Wanted};
use super::obstacle::Reason;
use super::record::CacheCall;
use super::stops::Callee;
use super::store::{Cell, FrameId, address};
use super::types::{self, is_local};
use super::value::{Broadcasts, Evaluation, Node, Shape, Value};
use crate::model::{self, Effect, Family, Idiom, Method, caches, trusted};
use crate::semantic::LibraryPath;
use crate::syntax::tree::Literal;

fn lazy<'p>(family: Family, element: Value<'p>) -> Value<'p> {
    Value::known(family, Evaluation::Lazy, element)
}

/// What a method of Spark's makes of its arguments.
struct Tasks<'p> {
    /// The broadcasts that its work needs.
    needs: Broadcasts,
    /// What each argument brings to the elements of the result.
    brought: Vec<Value<'p>>,
    given: Vec<Value<'p>>,
}

/// The broadcasts that a closure in the plan of a transformation's `result` is sure to name.
///
/// ```scala
/// rows.filter(row => b.value(row))     // The plan has the lambda.
/// exists(col("ids"), _ === b.value)    // The driver calls the lambda, and the plan has only its result.
/// tagged("site")                       // A column of a Dataset has only a name.
/// ```
fn in_plan(receiver: &Value, name: &str, given: &[Value], result: Family) -> Broadcasts {
    let is_part = |value: &&Value| match result {
        Family::Column => matches!(value.family(), Family::Column | Family::Udf),
        Family::Dataset => trusted::puts_arguments_in_plan(name),
        _ => true,
    };
    let inherited = Some(receiver).filter(|it| result != Family::Column || is_part(it));
    given.iter().filter(is_part).chain(inherited).flat_map(|value| value.in_plan.iter()).collect()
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
            None if selection.lists.is_empty() => itself,
            None => self.call_unknown(&itself, selection.name, selection.lists, selection.expr),
        }
    }

    fn imports_from_a_value(&self, name: &str) -> bool {
        self.symbols.defines_method(name)
            && self.symbols.has_unresolved_import(self.owner(), &self.current().locals)
    }

    /// A method of a value whose type the table has.
    pub fn method_of_table(&mut self, receiver: Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let (Selection { name, lists, expr }, family) = (selection, receiver.family());
        if is_local(family)
            && let Some(result) = self.add_to(&receiver, selection)
        {
            return result;
        }
        if family == Family::Dataset {
            self.note_caching(&receiver, selection);
        }
        match model::method_of(family, name, selection.arity()) {
            Some(row) if is_local(family) && row.result == Family::Dataset => {
                self.transformation(row, &receiver, selection)
            }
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

    /// Notes a call that gives the plan of `dataset` to the session, or takes it back.
    fn note_caching(&mut self, dataset: &Value<'p>, selection: Selection<'p>) {
        let named = selection.call().and_then(|call| self.current().locals.named_by(call.receiver.as_ref()?));
        let receiver = if self.frame == FrameId::ROOT { named } else { None };
        let call = CacheCall { span: self.place(selection.span()), receiver };
        if caches::ACQUIRES.contains(&selection.name) {
            self.record.each(&dataset.held(), |uses| uses.cached.push(call));
        } else if caches::releases(selection.name) {
            self.record.each(&dataset.held(), |uses| uses.uncached.push(call));
        }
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

    /// Applies a row of any family but the local collections.
    pub fn row(&mut self, row: Method, receiver: Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let (Selection { name, lists, expr }, family) = (selection, receiver.family());
        let waits = trusted::waits_for_an_action(family);
        // A stream's own `stop` is another effect, and leaves the context running.
        if row.effect == Effect::Stop {
            self.note_call(expr.span, Callee::Stop);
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
    fn tasks(&mut self, receiver: &Value<'p>, selection: Selection<'p>, wanted: Wanted) -> Tasks<'p> {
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
        Tasks { needs, brought, given }
    }

    fn transformation(&mut self, row: Method, receiver: &Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let (name, own) = (selection.name, receiver.element());
        let Tasks { needs, brought, given } = self.tasks(receiver, selection, Wanted::Value);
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
            family => Value {
                in_plan: in_plan(receiver, selection.name, &given, family),
                ..lazy(family, element).needing(&needs)
            },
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
            let Tasks { needs, brought, .. } = self.tasks(receiver, selection, wanted);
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
