//! Sends each call to its rule. Whatever no rule takes ends in [`Walk::unknown`], which is an obstacle.

use super::Reason;
use super::held::{Held, Ownership};
use super::record::Release;
use super::walk::{Cell, Walk};
use crate::infer::{Basis, CallSite, Head, Resolution, Shape, Target, Ty, positioned};
use crate::model::control::{APPLY, CLOSE, Control};
use crate::model::details::{self, Constructor};
use crate::model::{Effect, Family, Idiom, Method, guesses, trusted};
use crate::semantic::{Declaration, Term};
use crate::source::Span;
use crate::syntax::tree::{Argument, Class, Expr, Kind, Literal, Passing, Role};

impl<'p> Walk<'_, 'p> {
    /// A name or a call. If it makes a function, that is called with `inputs`, or else with values from outside.
    pub fn call(&mut self, expr: &'p Expr, inputs: Option<&[Held]>) -> Held {
        let typed = self.typed();
        let Some(site) = CallSite::of(expr, typed.owner) else { return Held::foreign() };
        self.assign_in_brackets(expr, site.lists().iter().flatten());
        let receiver = match (typed.locals.resolve(expr, site.name), typed.resolved(expr).map(|it| it.head)) {
            (Some(local), _) => {
                let held = self.local(local);
                self.mention(&held.all(), expr.span);
                let is_by_name = matches!(typed.locals.get(local).declaration, Declaration::Parameter(it) if it.passing == Passing::ByName);
                if is_by_name { held.element() } else { held }
            }
            // To test a variable for null is no use of what it holds.
            (_, Some(Head::Receiver(tested)))
                if trusted::inspects_any_object(site.name)
                    && site.first_argument().and_then(Expr::as_literal) == Some(Literal::Null)
                    && typed
                        .locals
                        .named_by(tested)
                        .is_some_and(|it| !typed.locals.get(it).is_computed()) =>
            {
                return Held::default();
            }
            (_, Some(Head::Receiver(receiver))) if trusted::may_defer_its_receiver(site.name) => {
                self.value(receiver).needing(&self.captured_by(receiver)).widened()
            }
            (_, Some(Head::Receiver(receiver))) => self.value(receiver),
            _ => Held::foreign(),
        };
        let Some(resolved) = typed.resolved(expr) else { return receiver };
        if site.receiver().is_some() {
            self.check_extensions(&receiver, &resolved.call, site);
        }
        let mut held = receiver;
        for call in [&resolved.call].into_iter().chain(resolved.applied.as_deref()) {
            let site = if call.gives_a_value() {
                CallSite { call: None, ..site }
            } else {
                CallSite { name: call.name, ..site }
            };
            if site.lists().is_empty() || matches!(call.target, Target::Local(_)) {
                self.mention(&held.all(), expr.span)
            } else {
                self.hold_during(&held, expr.span)
            }
            held = self.dispatch(held, call, site, inputs);
        }
        if site.role() == Role::MethodValue && !resolved.call.is_value {
            held = held.needing(&self.captured_by(expr)).widened();
        }
        held
    }

    fn dispatch(
        &mut self,
        receiver: Held,
        call: &Resolution<'p>,
        site: CallSite<'p>,
        inputs: Option<&[Held]>,
    ) -> Held {
        if let (Role::Release(verb), false) = (site.role(), call.receiver.family().is_work()) {
            let is_own = receiver.ownership != Ownership::Foreign && call.basis == Basis::Known;
            let release = Release { span: self.place(site.expr.span), verb, is_own };
            self.record.each(&receiver.handles, |uses| uses.releases.push(release));
        }
        let known = match &call.target {
            Target::Acquire => Some(self.acquire(call, site)),
            _ if call.basis == Basis::Guessed => None,
            Target::Release(_) => Some(self.arguments(site).fold(Held::default(), |nothing, _| nothing)),
            Target::Read => {
                let is_in_task = self.is_in_task;
                self.record.each(&receiver.handles, |uses| {
                    *(if is_in_task { &mut uses.is_read_in_task } else { &mut uses.is_read_on_driver }) = true
                });
                Some(Held::foreign())
            }
            Target::Row(row) => self.row(*row, &receiver, call, site),
            Target::Collection { class, family, method } => self.literal(class, *family, method, site),
            Target::Method(member) if !receiver.is_holder() => Some(self.method(*member, call, site, inputs)),
            Target::Local(local) => self.local_function(*local, call, site, inputs),
            Target::Part => Some(receiver.element().needing(receiver.code())),
            Target::Operator => self.operator(&receiver, call, site),
            Target::Control(Control::Attempt | Control::When | Control::Unless | Control::Breakable) => {
                self.arguments(site).last().map(|held| held.wrapped())
            }
            Target::Configured
                if !(receiver.is_holder()
                    && call.receiver.is_unknown()
                    && guesses::distributed_row(call.name, site.arity()).is_some()) =>
            {
                Some(self.configured(&receiver, site))
            }
            // A function value may take an argument by name, as one of type `(=> Long) => Unit` does.
            Target::Unknown
                if call.name == APPLY && call.receiver.is_function() && site.lists().len() == 1 =>
            {
                let is_in_task = self.is_in_task;
                let each = site.lists()[0].iter().map(|it| {
                    self.unknown_argument(
                        it,
                        site.expr.span,
                        &Reason::Callback,
                        is_in_task || it.value.as_name().is_some(),
                    )
                });
                Some(each.fold(receiver.element(), |result, given| {
                    if given.is_holder() { result.join(&given.widened()) } else { result }
                }))
            }
            _ => None,
        };
        known.unwrap_or_else(|| {
            inputs
                .into_iter()
                .flatten()
                .for_each(|input| self.obstruct(input, site.expr.span, &Reason::Callback));
            self.unknown(&receiver, call, site.lists().iter().flatten(), site.expr.span)
        })
    }

    /// In Scala 2.12, `f(x = value)` assigns the variable or the field `x` if `f` has no such parameter.
    fn assign_in_brackets(&mut self, call: &'p Expr, arguments: impl Iterator<Item = &'p Argument>) {
        let typed = self.typed();
        let is_projects =
            matches!(typed.target(call), Some(Target::Method(_) | Target::Local(_) | Target::Constructor(_)));
        let is_member = |name: &str| {
            !matches!(
                self.inference.symbols.resolve_term(typed.owner, call.span.start, name),
                Term::Library(_)
            )
        };
        for argument in arguments {
            if let Some(local) = typed.locals.perhaps_assigned_by(argument) {
                let held = self.value(&argument.value).join(&self.read(Cell::Local(local)));
                self.add(Cell::Local(local), &held);
                self.obstruct(&held, argument.value.span, &Reason::Stored);
            } else if !is_projects && argument.name.as_deref().is_some_and(is_member) {
                self.give_away(&argument.value, &Reason::Stored);
            }
        }
    }

    /// Evaluates all the arguments, for a callee that is done with each when it returns.
    pub fn arguments(&mut self, site: CallSite<'p>) -> std::vec::IntoIter<Held> {
        site.arguments().map(|argument| self.value(argument)).collect::<Vec<_>>().into_iter()
    }

    /// A call that the proof cannot read. Each holder that it is given is an obstacle, and its result may hold them all.
    fn unknown(
        &mut self,
        receiver: &Held,
        call: &Resolution<'p>,
        arguments: impl Iterator<Item = &'p Argument>,
        span: Span,
    ) -> Held {
        let name = call.name.to_owned();
        let starts_work = call.row().is_some_and(|row| {
            matches!(row.effect, Effect::Start | Effect::Output | Effect::Batch | Effect::Register)
        });
        let reason = match call.target {
            _ if starts_work || trusted::starts_a_thread(call.name) => Reason::Started(name),
            Target::Constructor(_) => Reason::Class(name),
            Target::GuessedLocal(_)
            | Target::GuessedEither { .. }
            | Target::GuessedAction(_)
            | Target::GuessedWork(_) => Reason::UnknownReceiver(name),
            Target::Row(_) if call.basis == Basis::Guessed => Reason::UnknownReceiver(name),
            _ => Reason::UnknownCallee(name),
        };
        self.obstruct(receiver, span, &reason);
        let mut all = receiver.clone();
        for argument in arguments {
            // Braces are how an argument that is passed by name is usually written.
            let is_block = matches!(argument.value.kind, Kind::Block(_) | Kind::Unmodelled(_));
            let held = match argument.value.as_lambda() {
                Some(lambda) if trusted::is_run_for_effect(call.name) => {
                    self.inline(lambda, &[], false);
                    self.obstruct_code(&argument.value, span, &reason)
                }
                _ => {
                    let is_by_value =
                        !is_block && !matches!(reason, Reason::Started(_)) && self.takes_values(call);
                    self.unknown_argument(argument, span, &reason, is_by_value)
                }
            };
            all = all.join(&held);
        }
        self.hold_during(&all, span);
        all.widened()
    }

    /// An argument for code that is not followed. Unless it `is_by_value`, that code may keep all that it names.
    pub fn unknown_argument(
        &mut self,
        argument: &'p Argument,
        span: Span,
        reason: &Reason,
        is_by_value: bool,
    ) -> Held {
        let held = self.value(&argument.value);
        self.obstruct(&held, span, reason);
        if is_by_value || held.is_holder() && self.captured_by(&argument.value) == held.all() {
            return held;
        }
        let reason = if let Reason::UnknownCallee(name) = reason {
            Reason::ByName(name.clone())
        } else {
            reason.clone()
        };
        held.join(&self.obstruct_code(&argument.value, span, &reason))
    }

    /// The method is known to take no argument by name. In a task, so is a method of a value of unknown type, unless the
    /// project has one of that name which does.
    fn takes_values(&self, call: &Resolution<'p>) -> bool {
        let symbols = &self.inference.symbols;
        let by_value = |parameters: &[crate::syntax::tree::Parameter]| {
            parameters.iter().all(|it| it.passing != Passing::ByName)
        };
        let has_values =
            |it: &crate::semantic::Member| it.signature().is_none_or(|it| by_value(&it.parameters));
        let may_be_lazy = call.receiver.family().is_local()
            && call.receiver.strictness == crate::infer::Strictness::PerhapsLazy;
        match &call.target {
            Target::Constructor(class) => {
                by_value(&class.header().parameters) && class.own_members("this").iter().all(has_values)
            }
            Target::Overloads(overloads) if call.basis == Basis::Known => overloads.iter().all(has_values),
            Target::Copy(Some(_)) => true,
            // A logger may take its message by name, but it does not keep it.
            Target::Row(Method::INSPECT) => {
                details::is_logging(call.name) || !symbols.defines_method(call.name)
            }
            Target::Row(_) if call.basis == Basis::Known => !may_be_lazy,
            _ if may_be_lazy && call.receiver.family() != Family::Option && call.name != APPLY => false,
            _ if trusted::is_arithmetic(call.name) => true,
            // It may be a library of effects, as in `IO(b.value)`.
            _ => call
                .takes_values
                .unwrap_or_else(|| self.is_in_task && !symbols.may_take_argument_by_name(call.name)),
        }
    }

    /// Scala tries an implicit class or an extension wherever a member's parameters do not fit, and the proof does not
    /// check that they do.
    fn check_extensions(&mut self, receiver: &Held, call: &Resolution<'p>, site: CallSite<'p>) {
        let (symbols, span) = (&self.inference.symbols, site.expr.span);
        // The companion of the elements' class is searched with no import.
        let companion =
            call.receiver.element().class().and_then(|class| symbols.object(class.outer()?, class.name()));
        if symbols.has_extension(self.typed().owner, span.start, site.name)
            || companion.is_some_and(|it| symbols.extends_with(it, site.name))
        {
            let reason = Reason::Extension(site.name.to_owned());
            self.obstruct(receiver, span, &reason);
            // An extension may take its receiver or an argument by name, but an operator of arithmetic does not.
            if !trusted::is_arithmetic(site.name) {
                self.obstruct_code(site.expr, span, &reason);
            }
        }
    }

    /// `sc.broadcast(…)`
    fn acquire(&mut self, call: &Resolution<'p>, site: CallSite<'p>) -> Held {
        let span = site.expr.span;
        site.arguments().for_each(|content| self.give_away(content, &Reason::Stored));
        let mut handle = Held::default();
        match self.source_at(site.expr).or(self.frame().makes) {
            Some(made) => handle.handles = [made].into_iter().collect(),
            None => handle.ownership = Ownership::Foreign,
        }
        if call.basis == Basis::Guessed {
            self.obstruct(&handle, span, &Reason::PerhapsNotSparks);
        }
        let given = site.first_argument().map(|content| self.typed().ty(content));
        given
            .iter()
            .chain([&call.result.element()])
            .for_each(|content| self.check_closeable(&handle, content, span));
        handle
    }

    /// Spark closes the value of a broadcast that it drops, if that value is `AutoCloseable`. A value of unknown type is
    /// taken to be one of the objects that the code at hand makes.
    pub fn check_closeable(&mut self, handle: &Held, content: &Ty<'p>, span: Span) {
        let (symbols, typed) = (&self.inference.symbols, self.typed());
        let closes = |ty: &Ty<'p>| match ty.shape {
            Shape::Class(class) => symbols.may_be_closeable(class),
            shape => matches!(shape, Shape::Library { is_closeable: true, .. }),
        };
        let is_open = content.sure().is_unknown() || content.is_library();
        let makes_one = || {
            typed.calls().any(|(_, it)| matches!(it.call.target, Target::Constructor(class) if symbols.may_be_closeable(class)))
        };
        if handle.is_holder()
            && (closes(content) || (is_open && (makes_one() || typed.owner.has_local_definition(CLOSE))))
        {
            self.obstruct(&Held::default().needing(&handle.all()), span, &Reason::Closeable);
        }
    }

    /// `new C(…)`. No constructor is followed, but one of Spark's RDDs only keeps its parents.
    pub fn instance(&mut self, class: &'p Class, expr: &'p Expr) -> Held {
        self.assign_in_brackets(expr, class.arguments.iter());
        let typed = self.typed();
        let is_local = class
            .parents
            .iter()
            .any(|it| typed.locals.resolve(expr, it.qualifier.first().unwrap_or(&it.name)).is_some());
        let Some(call) = typed
            .resolved(expr)
            .map(|it| &it.call)
            .filter(|_| class.body.is_empty() && class.parents.len() == 1 && !is_local)
        else {
            return self.class_body(class, expr);
        };
        match call.result.family() {
            Family::Rdd if trusted::only_joins_rdds(call.name) => {
                let parents =
                    class.arguments.iter().fold(Held::default(), |all, it| all.join(&self.value(&it.value)));
                self.hold_during(&parents, expr.span);
                parents.element().element().wrapped().needing(&parents.all())
            }
            // A new array is full of nulls.
            Family::Collection
                if !trusted::starts_with_nulls(call.name)
                    && class.arguments.iter().all(|it| it.value.as_literal().is_some()) =>
            {
                Held::default()
            }
            _ => self.unknown(&Held::default(), call, class.arguments.iter(), expr.span),
        }
    }

    /// `Seq(a, b)`, `Some(x)`, `Array.fill(n)(x)`, `Iterator.continually(x)`.
    fn literal(&mut self, class: &str, family: Family, method: &str, site: CallSite<'p>) -> Option<Held> {
        let mut element = Held::default();
        match (details::constructor(method), Idiom::of(method), site.lists()) {
            (_, Idiom::Empty, []) => {}
            (Constructor::Listed, _, [] | [_]) => {
                for (_, argument) in positioned(site.lists()) {
                    let wanted = if argument.spread {
                        Ty::UNKNOWN
                    } else {
                        self.typed().ty(site.expr).element().sure()
                    };
                    let held = self.value_as(&argument.value, &wanted);
                    element = element.join(&if argument.spread { held.element() } else { held });
                }
            }
            (_, Idiom::Repeat, [.., last]) if last.len() == 1 && site.arity() == 1 => {
                element = self.arguments(site).next_back()?
            }
            (Constructor::Tabulate, _, [sizes, each]) if sizes.len() == 1 && each.len() == 1 => {
                self.value(&sizes[0].value);
                element = self.apply(&each[0].value, &[Held::default()], true).0;
            }
            _ => return None,
        }
        if trusted::drops_null(class) && element.ownership == Ownership::OwnOrNull {
            element.ownership = Ownership::Own;
        }
        // A collection may be the very one that is spread into it, and an iterator takes its elements by name.
        let is_lazy = family == Family::Iterator || positioned(site.lists()).any(|(_, it)| it.spread);
        let code = if is_lazy { self.captured_by(site.expr) } else { Default::default() };
        self.mention(&code, site.expr.span);
        Some(element.wrapped().needing(&code))
    }

    /// An operator that has no row.
    fn operator(&mut self, receiver: &Held, call: &Resolution<'p>, site: CallSite<'p>) -> Option<Held> {
        let is_projects = || call.receiver.is_unknown() && self.inference.symbols.defines_method(call.name);
        if details::makes_pair(call.name) && !is_projects() {
            Some(self.arguments(site).fold(receiver.wrapped(), |pair, second| pair.join(&second.wrapped())))
        } else if call.receiver.family().is_local() {
            self.add_to(receiver, call, site)
        } else if call.receiver.family() == Family::Scalar && trusted::is_arithmetic(call.name) {
            // A number that is added to a column gives a column.
            Some(self.arguments(site).fold(Held::default(), |all, operand| all.join(&operand)).widened())
        } else {
            None
        }
    }

    /// A method that the user has described under `[calls]`. Their word is taken for it.
    fn configured(&mut self, receiver: &Held, site: CallSite<'p>) -> Held {
        let (calls, span) = (self.inference.calls, site.expr.span);
        let all = self.arguments(site).fold(receiver.clone(), |all, held| all.join(&held));
        let is_among = |names: &[String]| names.iter().any(|listed| listed == site.name);
        self.hold_during(&all, span);
        if is_among(&calls.eager) {
            self.run_job(&all, span);
        }
        if is_among(&calls.releases) {
            self.obstruct(&all, span, &Reason::Released(site.name.to_owned()));
        }
        // The method may read any handle that it is given.
        self.record.each(&all.handles, |uses| uses.is_read_in_task = true);
        if is_among(&calls.lazy) { Held::foreign().needing(&all.all()) } else { Held::foreign() }
    }
}
