//! Decides what a name or a call is. Whatever no other rule takes ends in [`Evaluator::call_unknown`], which is an
//! obstacle.

use std::rc::Rc;

use super::evaluator::{Evaluator, Side, Wanted};
use super::functions::fit;
use super::obstacle::Reason;
use super::record::Release;
use super::stops::Callee;
use super::store::{FrameId, address};
use super::types;
use super::value::{Broadcasts, Evaluation, Handle, Node, Ownership, Shape, Value};
use crate::model::{self, Effect, Family, Idiom, trusted};
use crate::semantic::{Declaration, LocalId, Member, Term, TypeKind};
use crate::source::Span;
use crate::syntax::tree::{Argument, Binder, Call, Expr, Function, Kind, Passing, Role, Verb};

/// A method and its arguments. For `f(x)` on a value, the method is `apply`.
#[derive(Clone, Copy)]
pub struct Selection<'p> {
    pub name: &'p str,
    pub lists: &'p [Vec<Argument>],
    pub expr: &'p Expr,
}

impl<'p> Selection<'p> {
    pub fn arity(self) -> usize {
        self.lists.first().map_or(0, Vec::len)
    }

    pub fn arguments(self) -> impl Iterator<Item = &'p Argument> {
        self.lists.iter().flatten()
    }

    pub fn idiom(self) -> Idiom {
        Idiom::of(self.name)
    }

    pub fn span(self) -> Span {
        self.expr.span
    }

    pub fn call(self) -> Option<&'p Call> {
        if let Kind::Call(call) = &self.expr.kind { Some(call) } else { None }
    }
}

impl<'p> Evaluator<'_, 'p> {
    pub fn values(&mut self, lists: &'p [Vec<Argument>]) -> Vec<Value<'p>> {
        lists.iter().flatten().map(|argument| self.argument(argument)).collect()
    }

    /// The argument of a library's method. In Scala 2.12, `f(x = value)` assigns the field `x` if `f` has no such parameter.
    fn argument(&mut self, argument: &'p Argument) -> Value<'p> {
        let wanted = if self.side == Side::Driver { Wanted::Expected } else { Wanted::Value };
        let (value, span) = (self.evaluate(&argument.value, wanted), argument.value.span);
        if let Some(name) = argument.name.as_deref()
            && value.is_holder()
            && !matches!(self.symbols.resolve_term(self.owner(), span.start, name), Term::Library(_))
        {
            self.give_away(&value, span, &Reason::Stored);
        }
        value
    }

    /// An argument that has the name of a local `var` may assign it, and the dataflow does not follow that.
    pub fn assign_in_brackets(&mut self, arguments: impl IntoIterator<Item = &'p Argument>) {
        for argument in arguments {
            let Some(local) = self.current().locals.perhaps_assigned_by(argument) else { continue };
            let (cell, value) = (self.store.local(self.frame, local), self.value(&argument.value));
            self.store.add(cell, &value);
            self.give_away(&self.store.get(cell), argument.value.span, &Reason::Stored);
        }
    }

    /// The call at `span` has `value` in hand for as long as it runs.
    pub fn hold_during(&mut self, value: &Value<'p>, span: Span) {
        self.mention(value, span);
        if self.frame == FrameId::ROOT {
            self.record.each(&value.held(), |uses| uses.in_hand.push(span));
        }
    }

    pub fn name(&mut self, name: &'p str, expr: &'p Expr, wanted: Wanted) -> Value<'p> {
        let value = self.bare(Selection { name, lists: &[], expr });
        let local = self.current().locals.resolve(expr, name);
        let is_method = || match local {
            Some(local) => self.is_computed(local),
            None => {
                matches!(self.symbols.resolve_term(self.owner(), expr.span.start, name), Term::Members(_, members) if members.iter().any(|it| it.signature().is_some()))
            }
        };
        if wanted == Wanted::Expected && is_method() { value.needing(&self.captured_by(expr)) } else { value }
    }

    pub fn call(&mut self, call: &'p Call, expr: &'p Expr, wanted: Wanted) -> Value<'p> {
        self.assign_in_brackets(call.arguments());
        let selection = Selection { name: &call.name, lists: &call.lists, expr };
        let value = match &call.receiver {
            _ if call.role == Role::Broadcast && self.is_acquire(expr) => self.create(call, expr),
            None => self.bare(selection),
            // To test a variable for null is no use of what it holds.
            Some(receiver)
                if is_null_test(call)
                    && self
                        .current()
                        .locals
                        .named_by(receiver)
                        .is_some_and(|local| !self.is_computed(local)) =>
            {
                Value::scalar()
            }
            Some(receiver) => {
                let mut value = self.value(receiver);
                if trusted::may_defer_its_receiver(&call.name) {
                    value = Value::widen([&value]).needing(&self.captured_by(receiver));
                }
                self.check_extensions(&value, selection);
                self.reassign(receiver, &value, selection);
                // `rows.count` may become a function, which holds its receiver.
                let may_expand = wanted == Wanted::Expected
                    && call.lists.is_empty()
                    && !trusted::forces(&call.name)
                    && !matches!(value.shape, Shape::Handle(_) | Shape::Tuple(_));
                let receiver = if may_expand { value.held() } else { Broadcasts::default() };
                self.method(value, selection).needing(&receiver)
            }
        };
        if call.role == Role::MethodValue && !value.is_function() {
            return Value::returning(Value::widen([&value])).needing(&self.captured_by(expr));
        }
        value
    }

    /// Scala tries an implicit class or an extension wherever a member's parameters do not fit, and the proof does not
    /// check that they do.
    fn check_extensions(&mut self, receiver: &Value<'p>, selection: Selection<'p>) {
        let Selection { name, expr, .. } = selection;
        if self.sources.is_empty() || self.typing_depth > 0 {
            return;
        }
        // The companion of the elements' class is searched with no import.
        let companion_has_it = || match receiver.element().shape {
            Shape::Instance(element) => {
                let companion =
                    element.class.outer().and_then(|it| self.symbols.object(it, element.class.name()));
                companion.is_some_and(|it| self.symbols.extends_with(it, name))
            }
            _ => false,
        };
        if self.symbols.has_extension(self.owner(), expr.span.start, name) || companion_has_it() {
            // An extension may take its receiver or an argument by name, but an operator of arithmetic does not.
            let code =
                if trusted::is_arithmetic(name) { Broadcasts::default() } else { self.captured_by(expr) };
            self.obstruct(&receiver.clone().needing(&code), expr.span, &Reason::Extension(name.to_owned()));
        }
    }

    /// `sc.broadcast(…)`
    fn create(&mut self, call: &'p Call, expr: &'p Expr) -> Value<'p> {
        let is_guessed = call.receiver.as_ref().is_some_and(|context| self.value(context).is_untyped());
        let handle = self.handle_of(&call.lists, expr);
        if is_guessed {
            self.obstruct(&handle, expr.span, &Reason::PerhapsNotSparks);
        }
        handle
    }

    fn handle_of(&mut self, lists: &'p [Vec<Argument>], expr: &'p Expr) -> Value<'p> {
        let given = self.values(lists);
        given.iter().for_each(|content| self.give_away(content, expr.span, &Reason::Stored));
        let content =
            if let [only] = &given[..] { only.erased(Evaluation::Strict) } else { Value::unknown() };
        let made = self.source_at(expr).or(self.current().makes);
        made.iter().for_each(|id| self.record.uses[id.0].is_made = true);
        let ownership = if made.is_some() { Ownership::Own } else { Ownership::Foreign };
        let handle = Shape::Handle(Handle {
            of: made.into_iter().collect(),
            ownership,
            content: Rc::new(content.bounded()),
        });
        let handle = Value::from(handle);
        self.mention(&handle, expr.span);
        let written = expr.as_call().and_then(|call| call.types.first()).map(|ty| self.declared(ty));
        given.iter().chain(&written).for_each(|content| self.check_closeable(&handle, content, expr.span));
        handle
    }

    /// A `content` that Spark may close is an obstacle to destroying `handle`.
    pub fn check_closeable(&mut self, handle: &Value<'p>, content: &Value<'p>, span: Span) {
        if self.is_closeable(content) {
            self.obstruct(&Value::unknown().needing(&handle.held()), span, &Reason::Closeable);
        }
    }

    /// Spark closes the value of a broadcast that it drops, if that value is `AutoCloseable`.
    fn is_closeable(&self, value: &Value<'p>) -> bool {
        match &value.shape {
            Shape::Instance(instance) => self.symbols.may_be_closeable(instance.class),
            Shape::Library(path) => trusted::may_be_closeable(path.name()),
            Shape::Unknown(_) => {
                self.symbols.has_closeable_local_class()
                    || self.constructed.iter().any(|&class| self.symbols.may_be_closeable(class))
            }
            _ => false,
        }
    }

    /// To read the local runs code.
    fn is_computed(&self, local: LocalId) -> bool {
        match self.current().locals.get(local).declaration {
            Declaration::Parameter(parameter) => parameter.passing == Passing::ByName,
            Declaration::Statement(statement) => {
                !matches!(statement.binder(), Some(Binder::Val | Binder::Var))
            }
            Declaration::Case => false,
        }
    }

    /// `name` or `name(…)`
    fn bare(&mut self, selection: Selection<'p>) -> Value<'p> {
        let Selection { name, lists, expr } = selection;
        if let Some(local) = self.current().locals.resolve(expr, name) {
            return self.local(local, selection);
        }
        match self.symbols.resolve_term(self.owner(), expr.span.start, name) {
            Term::Members(through, members) if through == self.owner() => {
                let this = self.store.this(self.frame);
                if members.iter().all(|member| member.modifiers().private)
                    || !matches!(this.shape, Shape::Instance(_))
                {
                    self.call_project(&this, &members, selection)
                } else {
                    self.method(this, selection)
                }
            }
            Term::Library(path) => self.library_term(path, selection),
            Term::Unknown => {
                self.call_unknown(&Value::widen([&self.store.this(self.frame)]), name, lists, expr)
            }
            term => self.term(term, selection),
        }
    }

    /// A name that the project defines outside the object at hand.
    pub fn term(&mut self, term: Term<'p>, selection: Selection<'p>) -> Value<'p> {
        let Selection { name, lists, expr } = selection;
        match term {
            Term::Members(through, members) => {
                self.call_project(&Value::instance_of(through), &members, selection)
            }
            Term::Object(object) => {
                // Its first use runs its statements, unless those are a program's or have led here.
                if !object.is_app() && self.owner().enclosing().all(|outer| outer != object) {
                    self.note_call(expr.span, Callee::Constructor(object));
                }
                self.apply_lists(Value::instance_of(object), lists, expr)
            }
            Term::Constructor(class) if !lists.is_empty() => self.construct(class, lists, expr),
            _ => self.call_unknown(&Value::unknown(), name, lists, expr),
        }
    }

    /// A row of the table wins over the project's source, which matters where the project is Spark.
    fn call_project(
        &mut self,
        receiver: &Value<'p>,
        members: &[Member<'p>],
        selection: Selection<'p>,
    ) -> Value<'p> {
        let Selection { name, lists, expr } = selection;
        let owner = members[0].owner;
        let family = match self.symbols.kind_of_class(owner) {
            TypeKind::Known(family, _) => Some(family),
            _ => model::family_of_sparks_own(owner.name(), owner.package()),
        };
        match family.and_then(|family| Some((family, model::method(family, name, selection.arity())?))) {
            Some((family, row)) if !receiver.is_holder() => {
                self.row(row, Value::known(family, Evaluation::Lazy, Value::unknown()), selection)
            }
            // `[calls]` names no class, so it speaks for a method of the project only if that has no body.
            _ if self.calls.describes(name) && members.iter().all(|it| it.function().is_none()) => {
                self.call_unknown(receiver, name, lists, expr)
            }
            _ => self.call_members(receiver, members, name, lists, expr),
        }
    }

    fn local(&mut self, local: LocalId, selection: Selection<'p>) -> Value<'p> {
        let Selection { name, lists, expr } = selection;
        let locals = Rc::clone(&self.current().locals);
        let read = |this: &Self, local| this.store.get(this.store.local(this.frame, local));
        let value = read(self, local);
        self.mention(&value, expr.span);
        if let Declaration::Statement(definition) = locals.get(local).declaration
            && definition.binder() == Some(Binder::Lazy)
        {
            self.note_calls_of(definition.span, self.frame, expr.span);
        }
        if !locals.namesakes(local).is_empty() {
            let all: Vec<_> =
                locals.namesakes(local).iter().map(|&other| read(self, other)).chain([value]).collect();
            all.iter()
                .for_each(|each| self.give_away(each, expr.span, &Reason::UnknownCallee(name.to_owned())));
            return self.call_unknown(&Value::widen(&all), name, lists, expr);
        }
        match (&value.shape, locals.get(local).declaration) {
            (
                &Shape::Closure { code: Node(definition @ Expr { kind: Kind::Def(function), .. }), frame },
                Declaration::Statement(it),
            ) if std::ptr::eq(it, definition) => {
                let Some(fit) = fit(&function.parameters, lists) else {
                    self.give_away(&value, expr.span, &Reason::Unmodelled);
                    return self.call_unknown(&Value::widen([&value]), name, lists, expr);
                };
                let is_value = selection.call().is_some_and(|call| call.role == Role::MethodValue);
                if lists.is_empty() && (fit.is_partial() || is_value) {
                    return value;
                }
                let passed = self.pass(self.owner(), &function.parameters, &fit);
                let given = Value::widen(passed.iter().flatten().chain([&value]));
                self.hold_during(&given, expr.span);
                let result =
                    self.run_local(definition, frame, passed, address(expr), expr.span, self.source_at(expr));
                let result = fit.complete(result, &given.held());
                self.apply_lists(result, fit.rest, expr)
            }
            (_, Declaration::Parameter(parameter)) if parameter.passing == Passing::ByName => {
                let forced = self.force(&value, expr.span);
                self.apply_lists(forced, lists, expr)
            }
            _ => self.apply_lists(value, lists, expr),
        }
    }

    /// `value(…)(…)`
    pub fn apply_lists(&mut self, value: Value<'p>, lists: &'p [Vec<Argument>], expr: &'p Expr) -> Value<'p> {
        if lists.is_empty() { value } else { self.method(value, Selection { name: "apply", lists, expr }) }
    }

    /// `receiver.name(…)`
    pub fn method(&mut self, receiver: Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let Selection { name, lists, expr } = selection;
        if selection.arguments().next().is_some() {
            self.hold_during(&receiver, expr.span);
        } else {
            self.mention(&receiver, expr.span);
        }
        let index = name.strip_prefix('_').and_then(|digits| digits.parse::<usize>().ok()?.checked_sub(1));
        let effect = model::method(receiver.family(), name, selection.arity()).map(|row| row.effect);
        match (&receiver.shape, selection.idiom()) {
            (Shape::Instance(_), _) => self.method_of_instance(receiver, selection),
            (_, _) if trusted::inspects_any_object(name) && receiver.family() != Family::Column => {
                self.inspect(&receiver, selection)
            }
            (_, Idiom::Cast) => {
                let ty = selection.call().and_then(|call| call.types.first()).map(|ty| self.declared(ty));
                let cast = ty.map_or(receiver.clone(), |ty| types::refined(receiver, &ty));
                self.apply_lists(cast, lists, expr)
            }
            (_, Idiom::Block) if lists.len() == 1 => self.values(lists).pop().unwrap_or_default(),
            (_, Idiom::Pair)
                if lists.len() == 1 && !(receiver.is_untyped() && self.symbols.defines_method(name)) =>
            {
                Value::tuple([receiver].into_iter().chain(self.values(lists)).collect::<Vec<_>>())
            }
            (Shape::Tuple(_) | Shape::Unknown(_) | Shape::Known { .. } | Shape::Never, _)
                if index.is_some() =>
            {
                self.apply_lists(receiver.part(index.unwrap_or_default()), lists, expr)
            }
            (Shape::Handle(handle), _) => self.method_of_handle(handle, &receiver, selection),
            (Shape::Closure { .. } | Shape::Method(_) | Shape::Returning(_), Idiom::Apply)
                if !lists.is_empty() =>
            {
                let arguments = self.values(&lists[..1]);
                self.pass_by_name(&receiver, &lists[0], expr);
                self.hold_during(&Value::widen(&arguments), expr.span);
                let result = self.apply(&receiver, &arguments, expr.span, Wanted::Value);
                self.apply_lists(result, &lists[1..], expr)
            }
            (
                Shape::Closure { .. } | Shape::Method(_) | Shape::Returning(_),
                idiom @ (Idiom::AndThen | Idiom::Compose),
            ) if selection.arity() == 1 => {
                let other = self.values(&lists[..1]).pop().unwrap_or_default();
                let (first, second) =
                    if idiom == Idiom::AndThen { (&receiver, &other) } else { (&other, &receiver) };
                let between = self.apply(first, &[], expr.span, Wanted::Value);
                let result = self.apply(second, &[between], expr.span, Wanted::Value);
                let composed = Value::returning(result).needing(&receiver.held().with(&other.held()));
                self.apply_lists(composed, &lists[1..], expr)
            }
            (Shape::Library(path), _) => match self.symbols.select(&Term::Library(path.clone()), name) {
                Term::Library(path) => self.library_term(path, selection),
                term => self.term(term, selection),
            },
            (Shape::Known { .. }, _) if effect == Some(Effect::Acquire) => self.handle_of(lists, expr),
            (Shape::Known { .. } | Shape::Scalar, _) => self.method_of_table(receiver, selection),
            _ => self.method_of_unknown(receiver, selection),
        }
    }

    /// A function value may take an argument by name, and then keeps all that the argument names.
    ///
    /// ```scala
    /// def audit(later: (=> Long) => Unit) = later(rows.count())
    /// ```
    fn pass_by_name(&mut self, function: &Value<'p>, arguments: &'p [Argument], expr: &'p Expr) {
        let is_by_name = |method: &Function| method.parameters.iter().any(|it| it.passing == Passing::ByName);
        let may_be_by_name = match &function.shape {
            Shape::Closure { code: Node(Expr { kind: Kind::Def(method), .. }), .. } => is_by_name(method),
            Shape::Method(method) => method.member.signature().is_none_or(is_by_name),
            _ => self.side == Side::Driver,
        };
        for argument in arguments.iter().filter(|it| may_be_by_name && it.value.as_name().is_none()) {
            let code = Value::unknown().needing(&self.captured_by(&argument.value));
            self.obstruct(&code, expr.span, &Reason::Callback);
        }
    }

    fn method_of_instance(&mut self, receiver: Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let (Shape::Instance(instance), Selection { name, lists, expr }) = (&receiver.shape, selection)
        else {
            return receiver;
        };
        let (class, members) = (instance.class, self.symbols.members(instance.class, name));
        let is_object = class.kind() != crate::syntax::TemplateKind::Class;
        let companion = if is_object && selection.idiom() == Idiom::Apply {
            self.symbols.companion_class(class)
        } else {
            None
        };
        // A case class has an `apply` of its own, beside those that its companion defines.
        let constructed = companion.filter(|class| class.header().modifiers.case || members.is_empty());
        if let Some(class) = constructed.filter(|class| fit(&class.header().parameters, lists).is_some()) {
            let made = self.construct(class, lists, expr);
            let fits =
                |member: &Member| member.signature().is_some_and(|it| fit(&it.parameters, lists).is_some());
            return if members.iter().any(fits) {
                made.join(&self.call_project(&receiver, &members, selection))
            } else {
                made
            };
        }
        if !members.is_empty() {
            return self.call_project(&receiver, &members, selection);
        }
        if is_object
            && let term @ (Term::Object(_) | Term::Constructor(_)) =
                self.symbols.select(&Term::Object(class), name)
        {
            return self.term(term, selection);
        }
        // `total += x` may stand for `total = total + x`.
        for operator in name.strip_suffix('=').map(|it| self.symbols.members(class, it)).unwrap_or_default() {
            self.note_call(expr.span, Callee::Member(operator));
        }
        let inherited = self.symbols.outside_parents(class).into_iter().find_map(|parent| match parent {
            TypeKind::Known(family, _) => Some(family),
            _ => None,
        });
        match inherited {
            Some(family) if !receiver.is_holder() => {
                self.method(Value::known(family, Evaluation::Lazy, Value::unknown()), selection)
            }
            _ if trusted::inspects_any_object(name)
                || matches!(selection.idiom(), Idiom::Block | Idiom::Pair | Idiom::Cast) =>
            {
                self.method(Value::widen([&receiver]), selection)
            }
            _ => self.call_unknown(&receiver, name, lists, expr),
        }
    }

    fn method_of_handle(
        &mut self,
        handle: &Handle<'p>,
        receiver: &Value<'p>,
        selection: Selection<'p>,
    ) -> Value<'p> {
        let Selection { name, lists, expr } = selection;

        let effect = model::method(Family::Broadcast, name, selection.arity()).map(|row| row.effect);
        match (effect, selection.call().map(|call| call.role)) {
            (_, Some(Role::Release(verb))) => {
                self.values(lists);
                self.release(receiver, verb, expr.span);
                Value::scalar()
            }
            (Some(Effect::Read), _) => {
                let side = self.side;
                self.record.each(&handle.of, |uses| match side {
                    Side::Driver => uses.is_read_on_driver = true,
                    Side::Task => uses.is_read_in_task = true,
                });
                self.apply_lists(Value::clone(&handle.content), lists, expr)
            }
            _ if selection.idiom() == Idiom::Describe => Value::scalar(),
            _ => self.call_unknown(receiver, name, lists, expr),
        }
    }

    pub fn release(&mut self, value: &Value<'p>, verb: Verb, span: Span) {
        let is_own = matches!(&value.shape, Shape::Handle(handle) if handle.ownership != Ownership::Foreign);
        let release = Release { span: self.place(span), verb, is_own };
        self.record.each(&value.handles(), |uses| uses.releases.push(release));
    }

    /// A method that looks at its receiver and its arguments, and returns a number, a string or a truth.
    pub fn inspect(&mut self, receiver: &Value<'p>, selection: Selection<'p>) -> Value<'p> {
        let given = self.values(selection.lists);
        given
            .iter()
            .filter(|value| value.is_function())
            .for_each(|function| _ = self.apply(function, &[], selection.span(), Wanted::Nothing));
        self.mention(&Value::widen(given.iter().chain([receiver])), selection.span());
        let is_called = !selection.lists.is_empty()
            || trusted::takes_no_arguments(selection.name)
            || selection.idiom() == Idiom::TypeTest;
        if is_called || !receiver.is_holder() { Value::scalar() } else { Value::widen([receiver]) }
    }
}

fn is_null_test(call: &Call) -> bool {
    let is_null = |argument: &Expr| argument.as_literal() == Some(crate::syntax::tree::Literal::Null);
    trusted::inspects_any_object(&call.name) && call.first_argument().is_some_and(is_null)
}
