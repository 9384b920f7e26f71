//! The project's own classes: their methods, fields and constructors.

use std::rc::Rc;

use super::evaluator::{Evaluator, Wanted};
use super::functions::{Passed, fit};
use super::obstacle::Reason;
use super::stops::Callee;
use super::store::{Address, Caller, Cell, Frame, FrameId, address};
use super::types;
use super::value::{BroadcastId, Evaluation, Instance, Method, Shape, Value};
use crate::model::{Family, trusted};
use crate::semantic::{Definition, Locals, Member, Owner, TypeKind};
use crate::source::Span;
use crate::syntax::tree::{Argument, Binder, Class, Expr, Function, Parameter, Passing};

/// Code that has no holder is read this many calls deep, for the type of its result.
const MAX_TYPING_DEPTH: usize = 4;

/// The statement that defines a method, and the method with its body.
fn body_of<'p>(member: Member<'p>) -> Option<(&'p Expr, &'p Function)> {
    let function = member.function()?;
    Some((super::definition_of(member.owner, function)?, function))
}

impl<'p> Evaluator<'_, 'p> {
    fn is_overridable(&self, receiver: &Value<'p>, member: Member<'p>, name: &str) -> bool {
        match &receiver.shape {
            Shape::Instance(instance) if instance.is_exact => !self.symbols.variants(member, name).is_empty(),
            Shape::Instance(instance) => !self.symbols.overrides(instance.class, member, name).is_empty(),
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
            self.note_dispatch(receiver, member, name, span);
            let reason = Reason::Overridden(name.to_owned());
            passed.iter().flatten().chain([receiver]).for_each(|value| self.give_away(value, span, &reason));
            let at_least = if is_open { Evaluation::Lazy } else { Evaluation::Strict };
            let ty = self.result_type(member, span).erased(at_least);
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

    /// Notes that the call at `span` runs `member`, or any of its overrides.
    fn note_dispatch(&mut self, receiver: &Value<'p>, member: Member<'p>, name: &str, span: Span) {
        self.note_call(span, Callee::Member(member));
        let others = match receiver.shape {
            _ if self.typing_depth > 0 => return,
            Shape::Instance(Instance { class, is_exact: false }) => {
                self.symbols.overrides(class, member, name).members
            }
            _ => self.symbols.variants(member, name),
        };
        others.into_iter().for_each(|other| self.note_call(span, Callee::Member(other)));
    }

    /// The result of a method that is given no holder. Its body is read only if no type is declared.
    fn result_type(&mut self, member: Member<'p>, span: Span) -> Value<'p> {
        if let Some(ty) = member.declared_type() {
            return types::declared(self.symbols, member.owner, ty);
        }
        let (..MAX_TYPING_DEPTH, Some((definition, function))) = (self.typing_depth, body_of(member)) else {
            return Value::unknown();
        };
        let code = (address(definition), definition.span);
        let frame = self.typing_frame(member.owner, code, span, || Locals::of_function(function));
        self.typing_depth += 1;
        let inferred = self.within(frame, |this| this.run(function, definition, Vec::new(), Wanted::Value));
        self.typing_depth -= 1;
        inferred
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
        let (is_mutable, is_lazy) = match member.definition {
            Definition::Let(binding) => (binding.binder == Binder::Var, binding.binder == Binder::Lazy),
            Definition::Parameter(parameter) => (parameter.mutable, false),
            Definition::Def(..) => return Value::widen([receiver]),
        };
        let is_replaceable =
            is_mutable || (member.declared_type().is_none() && self.is_overridable(receiver, member, name));
        let ty =
            self.field_type(member, if is_replaceable { Evaluation::Lazy } else { Evaluation::Strict }, span);
        // A value of a library's type may be code too, as a `PartialFunction` or a `Runnable` is.
        if is_lazy || ty.has_function() || ty.is_untyped() || matches!(ty.shape, Shape::Library(_)) {
            self.note_dispatch(receiver, member, name, span);
        }
        ty.needing(&receiver.held())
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
            _ => self.constructor_call(made, &parent.name, lists, expr),
        }
    }

    /// Makes an object of one of the project's classes.
    pub fn construct(&mut self, class: Owner<'p>, lists: &'p [Vec<Argument>], expr: &'p Expr) -> Value<'p> {
        for &ancestor in self.symbols.ancestors(class).iter() {
            self.note_call(expr.span, Callee::Constructor(ancestor));
        }
        if !self.constructed.contains(&class) {
            self.constructed.push(class);
        }
        for secondary in class.own_members("this") {
            self.note_call(expr.span, Callee::Member(secondary));
        }
        let object = match self.symbols.kind_of_class(class) {
            TypeKind::Known(family, name) => types::of_family(family, &name, Value::unknown()),
            _ => Shape::Instance(Instance { class, is_exact: true }).into(),
        };
        self.constructor_call(object, class.name(), lists, expr)
    }

    /// No constructor is followed, so a holder that it is given is an obstacle, and `object` may keep it.
    fn constructor_call(
        &mut self,
        object: Value<'p>,
        class: &str,
        lists: &'p [Vec<Argument>],
        expr: &'p Expr,
    ) -> Value<'p> {
        let reason = Reason::Class(class.to_owned());
        let given = self.give_arguments_away(&object, class, lists, expr, (&reason, &reason));
        if given.is_holder() { given } else { object }
    }
}
