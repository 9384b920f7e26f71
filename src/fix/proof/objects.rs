//! The project's own classes: their methods, fields and constructors.

use std::rc::Rc;

use super::evaluator::{Evaluator, Sources, Wanted};
use super::functions::{Passed, fit};
use super::obstacle::Reason;
use super::store::{Address, Caller, Cell, Frame, FrameId, address};
use super::types;
use super::value::{BroadcastId, Evaluation, Handle, Instance, Method, Ownership, Shape, Value};
use crate::model::{Family, trusted};
use crate::semantic::{Definition, Locals, Member, Owner, TypeKind};
use crate::source::Span;
use crate::syntax::ItemKind;
use crate::syntax::tree::{Argument, Binder, Class, Expr, Function, Kind, Parameter, Passing};

/// Code that has no holder is read this many calls deep, for the type of its result and for a `stop`.
const MAX_TYPING_DEPTH: usize = 4;

/// The statement that defines a method, and the method with its body.
fn body_of<'p>(member: Member<'p>) -> Option<(&'p Expr, &'p Function)> {
    let function = member.function()?;
    Some((super::definition_of(member.owner, function)?, function))
}

fn statements_of<'p>(class: Owner<'p>) -> Vec<&'p Expr> {
    let is_code =
        |&&item: &&usize| matches!(class.file.items()[item].kind, ItemKind::Value | ItemKind::Statement);
    class.items().iter().filter(is_code).flat_map(|&item| class.file.statements(item)).collect()
}

impl<'p> Evaluator<'_, 'p> {
    pub fn is_source(&self, field: Address) -> bool {
        matches!(self.sources, Sources::Field(source) if *source == field)
    }

    fn is_overridable(&self, receiver: &Value<'p>, member: Member<'p>, name: &str) -> bool {
        match &receiver.shape {
            Shape::Instance(instance) => {
                !instance.is_exact && !self.symbols.overrides(instance.class, member, name).is_empty()
            }
            _ => true,
        }
    }

    /// `receiver.name(lists)`, where `members` are what the project defines under that name.
    pub fn call_members(
        &mut self,
        receiver: &Value<'p>,
        members: &[Member<'p>],
        name: &str,
        lists: &'p [Vec<Argument>],
        expr: &'p Expr,
    ) -> Value<'p> {
        self.clear_members(members, name, expr);
        if let [member] = *members
            && member.signature().is_none()
        {
            let value = self.field(receiver, member, name, expr.span);
            return self.apply_lists(value, lists, expr);
        }
        let fitting =
            members.iter().filter_map(|&member| Some((member, fit(&member.signature()?.parameters, lists)?)));
        let mut fitting: Vec<_> = fitting.collect();
        if fitting.iter().any(|(_, fit)| !fit.is_partial()) && lists.is_empty() {
            fitting.retain(|(_, fit)| !fit.is_partial());
        }
        if fitting.is_empty() {
            return self.call_unknown(receiver, name, lists, expr);
        }
        if let ([(member, fit)], []) = (&fitting[..], lists)
            && fit.is_partial()
        {
            return Shape::Method(Rc::new(Method { receiver: receiver.clone().bounded(), member: *member }))
                .into();
        }
        // Each overload that the arguments may fit is evaluated, and the results are joined.
        let (mut result, mut is_called) = (Value::default(), false);
        for (index, (member, fit)) in fitting.iter().enumerate() {
            let parameters = member.signature().map_or(&[][..], |signature| &signature.parameters);
            let passed = self.pass(member.owner, parameters, fit);
            let has_alternative = is_called || index + 1 < fitting.len();
            if has_alternative && !self.suits(member.owner, parameters, &passed) {
                continue;
            }
            is_called = true;
            if self.may_mean_another(receiver, *member, name, &passed) {
                result = result.join(&self.call_unknown(receiver, name, lists, expr));
            }
            let given = Value::widen(passed.iter().flatten().chain([receiver]));
            self.hold_during(&given, expr.span);
            let mut value =
                self.invoke(receiver, *member, passed, address(expr), expr.span, self.source_at(expr));
            value = fit.complete(value, &given.held());
            result = result.join(&self.apply_lists(value, fit.rest, expr));
        }
        result
    }

    fn suits(&self, owner: Owner<'p>, parameters: &'p [Parameter], passed: &Passed<'p>) -> bool {
        parameters.iter().zip(passed).all(|(parameter, value)| match (&parameter.declared, value) {
            // A function may stand for any trait with one method.
            (Some(ty), Some(value)) if parameter.passing == Passing::Value => {
                let declared = types::declared(self.symbols, owner, ty);
                (value.is_function() && matches!(declared.shape, Shape::Instance(_)))
                    || !types::needs_conversion(value, &declared)
            }
            _ => true,
        })
    }

    /// A holder may go to an extension, or to an overload that a library's class has, in place of `member`.
    fn may_mean_another(
        &self,
        receiver: &Value<'p>,
        member: Member<'p>,
        name: &str,
        passed: &Passed<'p>,
    ) -> bool {
        let is_inherited = || {
            let Shape::Instance(instance) = &receiver.shape else { return false };
            let has_it = |parent: &TypeKind| matches!(parent, TypeKind::Known(family, _) if crate::model::method(*family, name, passed.len()).is_some());
            self.symbols.outside_parents(instance.class).iter().any(has_it)
        };
        let parameters = member.signature().into_iter().flat_map(|it| &it.parameters);
        let mut holders = parameters
            .zip(passed)
            .filter_map(|(it, value)| Some((it, value.as_ref().filter(|it| it.is_holder())?)));
        holders.any(|(parameter, value)| {
            let kind = parameter.declared.as_ref().map(|ty| self.symbols.resolve_type(member.owner, ty).kind);
            let is_sparks =
                trusted::waits_for_an_action(value.family()) || matches!(value.shape, Shape::Handle(_));
            let cannot_fit = is_sparks
                && matches!(kind, Some(TypeKind::Library(path)) if !trusted::is_a_top_type(path.name()));
            cannot_fit || is_inherited()
        })
    }

    /// Calls one method. `makes` is the broadcast that it returns, if it is a factory.
    pub fn invoke(
        &mut self,
        receiver: &Value<'p>,
        member: Member<'p>,
        passed: Passed<'p>,
        call: Address,
        span: Span,
        makes: Option<BroadcastId>,
    ) -> Value<'p> {
        let Some(signature) = member.signature() else { return Value::widen([receiver]) };
        let (name, makes) = (signature.name.as_str(), makes.or(self.current().makes));
        let makes_one = |value: &Value| matches!(value.shape, Shape::Closure { code, .. } if !self.sources_within(code.0.span).is_empty());
        let matters = makes.is_some()
            || receiver.is_holder()
            || passed.iter().flatten().any(|value| value.is_holder() || makes_one(value));
        let is_open = (matters || signature.result.is_none()) && self.is_overridable(receiver, member, name);
        let body = if matters && !is_open { body_of(member) } else { None };
        let Some((definition, function)) = body else {
            if self.stoppers.is_some_and(|it| it.has_function) && self.is_overridable(receiver, member, name)
            {
                self.run_unread(span);
            }
            let reason = Reason::Overridden(name.to_owned());
            let is_visitor = self.is_visitor(name);
            for value in passed.iter().flatten().chain([receiver]) {
                if is_visitor && value.is_function() {
                    self.apply(value, &[], span, Wanted::Nothing);
                } else {
                    self.give_away(value, span, &reason);
                }
            }
            let at_least = if is_open { Evaluation::Lazy } else { Evaluation::Strict };
            let ty = self.result_type(member, &passed, span).erased(at_least);
            let given = Value::widen(passed.iter().flatten().chain([receiver]));
            let holds = given.is_holder() && ty.shape != Shape::Scalar;
            return if holds { types::refined(given, &ty) } else { ty };
        };
        let (caller, entry) = (Some(self.frame), Some(self.place(span)));
        let frame = self.store.enter(Caller::Call(self.frame, call), address(definition), || Frame {
            owner: member.owner,
            locals: Locals::of_function(function),
            code: (address(definition), definition.span),
            enclosing: None,
            caller,
            entry,
            makes,
        });
        self.store.add(Cell::This(frame), receiver);
        self.run_in(frame, function, definition, passed, span)
    }

    /// The result of a method that is given no holder. Its body is read if no type is declared, or if it may stop
    /// the context.
    fn result_type(&mut self, member: Member<'p>, passed: &Passed<'p>, span: Span) -> Value<'p> {
        let declared = member.declared_type().map(|ty| types::declared(self.symbols, member.owner, ty));
        if self.stops_unseen(member, passed) {
            self.note_stop(span);
        }
        let may_stop = || self.is_read_for_a_stop(member, passed);
        let is_worth_reading = self.typing_depth < MAX_TYPING_DEPTH && (declared.is_none() || may_stop());
        let body = if is_worth_reading { body_of(member) } else { None };
        let Some((definition, function)) = body else {
            if self.is_read_for_a_stop(member, passed) {
                self.run_unread(span);
            }
            return declared.unwrap_or_else(Value::unknown);
        };
        let code = (address(definition), definition.span);
        let frame = self.typing_frame(member.owner, code, span, || Locals::of_function(function));
        self.typing_depth += 1;
        let inferred = self.within(frame, |this| this.run(function, definition, Vec::new(), Wanted::Value));
        self.typing_depth -= 1;
        declared.unwrap_or(inferred)
    }

    /// The frame for code that has no holder. The calls from one place in the member under proof share it.
    fn typing_frame(
        &mut self,
        owner: Owner<'p>,
        code: (Address, Span),
        span: Span,
        locals: impl FnOnce() -> Rc<Locals<'p>>,
    ) -> FrameId {
        let entry = self.place(span);
        let make = || Frame {
            owner,
            locals: locals(),
            code,
            enclosing: None,
            caller: None,
            entry: Some(entry),
            makes: None,
        };
        self.store.enter(Caller::Place(entry), code.0, make)
    }

    fn field(&mut self, receiver: &Value<'p>, member: Member<'p>, name: &str, span: Span) -> Value<'p> {
        let (field, is_mutable) = match member.definition {
            Definition::Let(binding) => (address(binding), binding.binder == Binder::Var),
            Definition::Parameter(parameter) => (address(parameter), parameter.mutable),
            Definition::Def(..) => return Value::widen([receiver]),
        };
        let runs_code = match member.definition {
            Definition::Let(binding) => binding.binder == Binder::Lazy,
            Definition::Parameter(parameter) => parameter.passing == Passing::ByName,
            Definition::Def(..) => true,
        };
        if runs_code {
            self.run_unread(span);
        }
        if let Shape::Instance(Instance { constructors, .. }) = &receiver.shape
            && !constructors.is_empty()
        {
            let values = constructors.iter().map(|&frame| self.store.get(Cell::Field(frame, field)));
            let value = values.fold(Value::default(), |all, value| all.join(&value));
            return match member.definition {
                Definition::Parameter(parameter) if parameter.passing == Passing::ByName => {
                    self.force(&value, span)
                }
                _ if is_mutable || value.shape == Shape::Never => {
                    value.join(&self.field_type(member, Evaluation::Lazy, span))
                }
                _ => value,
            };
        }
        if self.field_may_stop(member) {
            self.note_stop(span);
        }
        let is_replaceable =
            is_mutable || (member.declared_type().is_none() && self.is_overridable(receiver, member, name));
        let ty =
            self.field_type(member, if is_replaceable { Evaluation::Lazy } else { Evaluation::Strict }, span);
        if self.is_source(field) { holding_source(&ty) } else { ty.needing(&receiver.held()) }
    }

    fn field_type(&mut self, member: Member<'p>, at_least: Evaluation, span: Span) -> Value<'p> {
        if let Some(ty) = member.declared_type() {
            return types::declared(self.symbols, member.owner, ty);
        }
        let initial = match member.definition {
            Definition::Let(binding) if binding.pattern.name().is_some() => binding.value.as_ref(),
            _ => None,
        };
        let (Some(initial), ..MAX_TYPING_DEPTH) = (initial, self.typing_depth) else {
            return Value::unknown();
        };
        let frame = self.typing_frame(member.owner, (address(initial), initial.span), span, || {
            Locals::of_members(&[initial])
        });
        self.typing_depth += 1;
        let thunk = Shape::Closure { code: super::value::Node(initial), frame }.into();
        let value = self.force(&thunk, span);
        self.typing_depth -= 1;
        value.erased(at_least)
    }

    /// `new C(…)`
    pub fn instantiate(&mut self, class: &'p Class, expr: &'p Expr) -> Value<'p> {
        let ([parent], []) = (&class.parents[..], &class.body[..]) else {
            return self.class_body(class, expr);
        };
        let lists = std::slice::from_ref(&class.arguments);
        let local = self.local_named(expr, parent.qualifier.first().unwrap_or(&parent.name));
        if local.shape != Shape::Never {
            self.mention(&local, expr.span);
            return self.call_unknown(&Value::widen([&local]), &parent.name, lists, expr);
        }
        let resolved = self.symbols.resolve_type(self.owner(), parent);
        let made = self.declared(parent);
        match resolved.kind {
            TypeKind::Class(defined) => self.construct(defined, lists, expr),
            TypeKind::Known(Family::Collection | Family::Scalar, name) => {
                let given = self.values(lists);
                given.iter().for_each(|value| self.give_away(value, expr.span, &Reason::Unmodelled));
                // A new array is full of nulls, so it is not vacant.
                let is_empty = !trusted::starts_with_nulls(&name)
                    && given.iter().all(|value| value.shape == Shape::Scalar);
                if is_empty { types::vacant(&made) } else { made }
            }
            _ => {
                let given = self.call_unknown(&made.erased(Evaluation::Strict), &parent.name, lists, expr);
                if given.is_holder() { given } else { made }
            }
        }
    }

    /// Every piece of code that an object of `class` runs can be read, and none has it under another name.
    fn is_modelled(&self, class: Owner<'p>) -> bool {
        let is_marker = |parent: &TypeKind| matches!(parent, TypeKind::Library(path) if trusted::is_marker_trait(path.name()));
        let is_plain = |ancestor: &Owner| {
            let template = &ancestor.file.templates()[ancestor.template];
            let has_implicit = |&item: &usize| {
                crate::syntax::words(ancestor.file.slice(ancestor.file.items()[item].span)).take(3).any(
                    |word| {
                        let text = &ancestor.file.slice(ancestor.file.items()[item].span)[word.range()];
                        matches!(text, "implicit" | "given" | "import" | "export")
                    },
                )
            };
            template.self_type.len() == 0
                && !ancestor
                    .items()
                    .iter()
                    .flat_map(|&item| &ancestor.file.items()[item].names)
                    .any(|&name| trusted::is_called_implicitly(ancestor.file.slice(name)))
                && !ancestor.items().iter().any(has_implicit)
                && ancestor.file.templates().iter().all(|other| other.parent != Some(ancestor.template))
        };
        class.own_members("this").is_empty()
            && self.symbols.outside_parents(class).iter().all(is_marker)
            && self.symbols.ancestors(class).iter().all(is_plain)
    }

    /// No constructor of `class` or of its ancestors has code, or passes anything on.
    fn only_sets_fields(&self, class: Owner<'p>) -> bool {
        let is_bare = |&it: &Owner<'p>| {
            statements_of(it).is_empty()
                && it.header().arguments.is_empty()
                && it.own_members("this").is_empty()
        };
        self.symbols.ancestors(class).iter().all(is_bare)
    }

    /// Makes an object of one of the project's classes. Its constructor is run if it is given a holder, or may make or
    /// collect one.
    pub fn construct(&mut self, class: Owner<'p>, lists: &'p [Vec<Argument>], expr: &'p Expr) -> Value<'p> {
        let (parameters, reason) = (&class.header().parameters, Reason::Class(class.name().to_owned()));
        let mut instance = Instance::of(class, true);
        // A secondary constructor may be the one that is meant, and may take by value what this one takes by name.
        let is_clear =
            class.own_members("this").is_empty() || parameters.iter().all(|it| it.passing != Passing::ByName);
        let fit = fit(parameters, lists).filter(|fit| !fit.is_partial() && fit.rest.is_empty());
        let (Some(fit), true) = (fit, is_clear) else {
            let given = self.call_unknown(&Value::instance_of(class), class.name(), lists, expr);
            return if given.is_holder() { given } else { Shape::Instance(instance).into() };
        };
        let passed = self.pass(class, parameters, &fit);
        if self.constructor_may_stop(class, &passed) {
            self.note_stop(expr.span);
        }
        if self.stoppers.is_some_and(|it| it.has_function)
            && self.symbols.ancestors(class).iter().any(|&it| !statements_of(it).is_empty())
        {
            self.run_unread(expr.span);
        }
        let given = Value::widen(passed.iter().flatten());
        self.hold_during(&given, expr.span);
        let makes = self.source_at(expr).or(self.current().makes);
        let is_ambiguous =
            |it: &Owner| it.file.ambiguous_statement(it.file.templates()[it.template].span).is_some();
        // Which statements belong to the constructor can depend on how any member's layout is read.
        if (given.is_holder() || makes.is_some()) && self.symbols.ancestors(class).iter().any(is_ambiguous) {
            self.record.obstruct_all(self.place(expr.span), &Reason::AmbiguousLayout);
        }
        let is_cleaner = || {
            let collects = |it: &&'p Expr| matches!(&it.kind, Kind::Let(binding) if self.collects_handles(class, binding));
            self.typing_depth == 0 && statements_of(class).iter().any(collects)
        };
        if !(given.is_holder() || makes.is_some() || is_cleaner()) || !self.is_modelled(class) {
            let is_thrown = |parent: &TypeKind| matches!(parent, TypeKind::Library(path) if trusted::is_exception(path.name()));
            let reason = if given.is_holder() && self.symbols.outside_parents(class).iter().any(is_thrown) {
                Reason::Thrown
            } else if given.is_holder() && self.only_sets_fields(class) {
                Reason::Wrapped(class.name().to_owned())
            } else {
                reason
            };
            passed.iter().flatten().for_each(|value| self.give_away(value, expr.span, &reason));
            return if given.is_holder() { given } else { Shape::Instance(instance).into() };
        }
        let frames: Vec<_> =
            self.symbols.ancestors(class).iter().map(|&each| self.class_frame(each, expr, makes)).collect();
        // What the constructor puts into the fields is seen in the next pass, as the store has grown by it.
        let content = Value::widen([&given, &self.store.get(Cell::Content(frames[0]))]);
        (instance.constructors, instance.handles) = ([frames[0]].into(), content.handles());
        let object = Value::from(Shape::Instance(instance)).needing(&content.held());
        frames.iter().for_each(|&frame| _ = self.store.add(Cell::This(frame), &object));
        self.within(frames[0], |this| {
            for (parameter, value) in parameters.iter().zip(passed) {
                let value = match value {
                    Some(value) if parameter.passing == Passing::ByName => value,
                    Some(value) => this.conform(value, parameter.declared.as_ref(), expr.span),
                    None => this.default_of(parameter),
                };
                this.store.add(Cell::Field(frames[0], address(parameter)), &value);
            }
        });
        if self.evaluated.insert((address(expr), frames[0], self.side, Wanted::Nothing)) {
            frames
                .iter()
                .rev()
                .for_each(|&frame| self.within(frame, |this| this.initialize(frames[0], &reason)));
        }
        object
    }

    fn class_frame(&mut self, class: Owner<'p>, call: &'p Expr, makes: Option<BroadcastId>) -> FrameId {
        let (caller, entry) = (Some(self.frame), Some(self.place(call.span)));
        let code = address(class.header());
        self.store.enter(Caller::Call(self.frame, address(call)), code, || {
            let arguments = class.header().arguments.iter().map(|argument| &argument.value);
            let locals = Locals::of_members(&arguments.chain(statements_of(class)).collect::<Vec<_>>());
            Frame {
                owner: class,
                locals,
                code: (code, Span::default()),
                enclosing: None,
                caller,
                entry,
                makes,
            }
        })
    }

    /// Runs the statements of the class at hand, for the object that the frame `object` constructs.
    fn initialize(&mut self, object: FrameId, reason: &Reason) {
        let class = self.owner();
        for argument in &class.header().arguments {
            let value = self.value(&argument.value);
            let code = Value::unknown().needing(&self.captured_by(&argument.value));
            self.give_away(&value.join(&code), argument.value.span, reason);
        }
        for statement in statements_of(class) {
            match &statement.kind {
                Kind::Let(binding) => {
                    let value = self.initial_value(binding, statement);
                    let value = if binding.pattern.name().is_some() { value } else { Value::widen([&value]) };
                    self.store.add(Cell::Field(object, address(&**binding)), &value);
                    self.store.add(Cell::Content(object), &Value::widen([&value]));
                }
                _ => _ = self.evaluate(statement, Wanted::Nothing),
            }
        }
    }
}

/// A value of the type `ty` that has the broadcast of [`Sources::Field`] in it.
fn holding_source<'p>(ty: &Value<'p>) -> Value<'p> {
    let handle = |content| {
        let of = [BroadcastId(0)].into_iter().collect();
        Value::from(Shape::Handle(Handle { of, ownership: Ownership::OwnOrNull, content }))
    };
    match &ty.shape {
        Shape::Handle(known) => handle(Rc::clone(&known.content)),
        Shape::Known { family, evaluation, element } => {
            Value::known(*family, *evaluation, holding_source(element))
        }
        _ => Value::widen([&handle(Rc::new(Value::unknown()))]),
    }
}
