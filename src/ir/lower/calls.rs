//! Decides what a call is: a broadcast, a release, a row of the method table, or a function of the project.

use super::closures::Runs;
use super::invoke::Receiver;
use super::names::{Binding, is_object, step_to};
use super::{Lowering, Value};
use crate::ir::{Job, Op, Place, Step, Var, Via};
use crate::model::{self, Family, Ty};
use crate::semantic::{Member, Owner};
use crate::syntax::TemplateKind;
use crate::syntax::tree::{Call, Expr, Kind, Role};

impl<'p> Lowering<'_, 'p> {
    pub(super) fn call(&mut self, call: &'p Call, expr: &'p Expr) -> Value<'p> {
        if call.role == Role::Broadcast {
            self.is_sparks.entry(call.name_span).or_insert(false);
        }
        match &call.receiver {
            None if call.role == Role::MethodValue && call.lists.is_empty() => self.name(&call.name, expr),
            None => self.bare_call(call, expr),
            Some(Expr { kind: Kind::This, .. })
                if !self.members_here(&call.name).is_empty() || call.lists.is_empty() =>
            {
                self.own_member(&call.name, Some(call), expr)
            }
            Some(receiver) => {
                let value = self.expr(receiver);
                self.method(Receiver { value, expr: Some(receiver) }, &call.name, call, expr)
            }
        }
    }

    fn members_here(&self, name: &str) -> Vec<Member<'p>> {
        self.callees.symbols().enclosing_members(self.owner, name)
    }

    /// The type of the field `name`, unless the name is no member of the classes around this code.
    pub(super) fn field_type(&self, name: &str) -> Option<Ty<'p>> {
        self.members_here(name).first().map(|&member| self.callees.type_of(member))
    }

    pub(super) fn is_method(&self, name: &str) -> bool {
        self.members_here(name).iter().any(|member| member.signature().is_some())
    }

    pub(super) fn this_type(&self) -> Ty<'p> {
        if self.owner.kind() == TemplateKind::Class {
            Ty::named(self.owner.name())
        } else {
            Ty::Object(self.owner.name())
        }
    }

    /// A name that is not local.
    pub(super) fn nonlocal(&mut self, name: &'p str, expr: &'p Expr) -> Value<'p> {
        if self.members_here(name).is_empty() {
            if is_object(name) {
                return Value::empty(match model::class(name) {
                    Some(family) if name == "None" || name == "Nil" => Ty::of(family),
                    _ => Ty::Object(name),
                });
            } else if let Some(value) = self.keyword(name, None, expr) {
                return value;
            }
        }
        self.own_member(name, None, expr)
    }

    /// `name` or `name(…)`, where the name is a member of a class around this code, or is taken for one.
    fn own_member(&mut self, name: &'p str, call: Option<&'p Call>, expr: &'p Expr) -> Value<'p> {
        let members = self.members_here(name);
        let this = Value { var: Some(Var::THIS), ty: Ty::Unknown };
        if members.first().is_some_and(|member| member.signature().is_some()) {
            return self.invoke_member(&members, Receiver { value: this, expr: None }, call, expr);
        }
        let ty = members.first().map(|&member| self.callees.type_of(member)).unwrap_or_default();
        self.borrow(Place::from(Var::THIS).then(Step::Field(name)), &ty, name);
        let value = self.flow(this.via(Via::Unwrap(Step::Field(name))), ty, expr.span);
        self.applied(Receiver { value, expr: None }, call, expr)
    }

    /// `value` itself, or `value(…)` if `call` has arguments.
    fn applied(&mut self, receiver: Receiver<'p>, call: Option<&'p Call>, expr: &'p Expr) -> Value<'p> {
        match call {
            Some(call) if !call.lists.is_empty() => self.method(receiver, "apply", call, expr),
            _ => receiver.value,
        }
    }

    fn bare_call(&mut self, call: &'p Call, expr: &'p Expr) -> Value<'p> {
        let name = call.name.as_str();
        match self.scopes.get(name) {
            Some(Binding::Var(var)) => {
                let value = self.read(var, name, call.name_span);
                return self.applied(Receiver { value, expr: None }, Some(call), expr);
            }
            Some(Binding::Function(id)) => return self.call_local(id, call, expr),
            None => {}
        }
        if call.role == Role::Broadcast && self.is_inside_context(call) {
            return self.create(call, expr);
        }
        let members = self.members_here(name);
        let is_logging =
            model::method(Family::Predef, name, call.arity()).is_some() && name.starts_with("log");
        if !members.is_empty() && !is_logging && !self.is_configured(name) {
            return self.own_member(name, Some(call), expr);
        }
        if let Some(value) =
            self.configured(&Receiver::default(), call, expr).or_else(|| self.keyword(name, Some(call), expr))
        {
            return value;
        }
        if name.starts_with(char::is_uppercase) {
            return self.object_method(name, "apply", call, expr);
        }
        let function = model::method(Family::Functions, name, call.arity());
        if let Some(method) = model::method(Family::Predef, name, call.arity())
            .or(function.filter(|_| self.uses_sql_functions()))
        {
            return self.library(method, Receiver::default(), call, expr);
        }
        let imported = self.callees.symbols().imported(self.owner, name);
        match function {
            Some(method) if imported.is_empty() => self.library(method, Receiver::default(), call, expr),
            _ => self.invoke_member(&imported, Receiver::default(), Some(call), expr),
        }
    }

    fn uses_sql_functions(&self) -> bool {
        self.owner.file.imports().any(|import| import.contains("sql.functions"))
    }

    /// The method `name` on a value. It is `call`'s own name, or `apply`.
    pub(super) fn method(
        &mut self,
        mut receiver: Receiver<'p>,
        name: &'p str,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        let is_own_name = name == call.name;
        if is_own_name && let Some(value) = self.configured(&receiver, call, expr) {
            return value;
        }
        let class = self.class_of(&receiver.value.ty);
        let members = class.map(|class| self.callees.symbols().members(class, name)).unwrap_or_default();
        if let Some(&member) = members.first() {
            return self.member(member, &members, receiver, name, call, expr);
        }
        if let Ty::Object(object) = receiver.value.ty {
            return self.object_method(object, name, call, expr);
        }
        receiver.value.ty = self.library_type(&receiver, class, call);
        let family = receiver.value.ty.family();
        match call.role {
            Role::Broadcast if is_own_name && family == Family::Context && call.arity() > 0 => {
                return self.create(call, expr);
            }
            Role::Release(verb) if is_own_name && matches!(family, Family::Broadcast | Family::Unknown) => {
                return self.release(receiver.value, verb, call, expr);
            }
            _ => {}
        }
        if name == "value" && matches!(family, Family::Broadcast | Family::Unknown) {
            receiver
                .value
                .var
                .into_iter()
                .for_each(|var| _ = self.builder.emit(Op::Read(var), self.focus(expr)));
            let ty = receiver.value.ty.element();
            let value = self.flow(receiver.value.via(Via::Unwrap(Step::Field(name))), ty, expr.span);
            return self.applied(Receiver { value, expr: None }, Some(call), expr);
        }
        if family == Family::Unknown {
            return self.guess(receiver, name, call, expr);
        }
        match model::method_of(family, name, call.arity()) {
            Some(method) => self.library(method, receiver, call, expr),
            None if model::is_operator(name) => self.operator(receiver, name, call, expr),
            None if family == Family::Scalar && call.arguments().all(|a| a.value.as_literal().is_some()) => {
                Value::default()
            }
            None if family == Family::Broadcast && matches!(name, "id" | "isValid") => {
                Value::empty(Ty::SCALAR)
            }
            None => self.unlisted(receiver, name, call, expr),
        }
    }

    fn class_of(&self, ty: &Ty<'p>) -> Option<Owner<'p>> {
        match *ty {
            Ty::Class(name) => self.callees.symbols().class(self.owner, name),
            Ty::Object(name) if model::class(name).is_none() && name.starts_with(char::is_uppercase) => {
                self.callees.symbols().object(self.owner, name)
            }
            _ => None,
        }
    }

    /// The receiver's type for the method table: what its class extends, or what its name suggests.
    fn library_type(&self, receiver: &Receiver<'p>, class: Option<Owner<'p>>, call: &Call) -> Ty<'p> {
        let inherited =
            |class| self.callees.symbols().ancestor_names(class).into_iter().find_map(model::class);
        let family = match (&receiver.value.ty, receiver.expr) {
            (Ty::Unknown, Some(expr)) => self.family_by_name(expr, call),
            _ => class.and_then(inherited),
        };
        family.map_or_else(|| receiver.value.ty.clone(), Ty::of)
    }

    fn member(
        &mut self,
        member: Member<'p>,
        overloads: &[Member<'p>],
        mut receiver: Receiver<'p>,
        name: &'p str,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        if receiver.value.ty == Ty::Object(self.owner.name()) {
            receiver = Receiver { value: Value { var: Some(Var::THIS), ty: Ty::Unknown }, expr: None };
        }
        if member.signature().is_some() {
            return self.invoke_member(overloads, receiver, Some(call), expr);
        }
        let value = self.flow(
            receiver.value.via(Via::Unwrap(Step::Field(name))),
            self.callees.type_of(member),
            expr.span,
        );
        self.applied(Receiver { value, expr: None }, Some(call), expr)
    }

    /// A method that neither the table nor the receiver's class has: an extension, a field, or unknown.
    pub(super) fn unlisted(
        &mut self,
        receiver: Receiver<'p>,
        name: &'p str,
        call: &'p Call,
        expr: &'p Expr,
    ) -> Value<'p> {
        let step = step_to(name);
        let is_typed = receiver.value.ty != Ty::Unknown;
        if call.lists.is_empty()
            && (receiver.value.ty.family() == Family::Unknown || receiver.value.var.is_none())
            && !self.callees.is_factory(name)
        {
            let ty = if let Step::Index(index) = step { receiver.value.ty.part(index) } else { Ty::Unknown };
            return self.flow(receiver.value.via(Via::Unwrap(step)), ty, expr.span);
        }
        let fits = |owner: Owner<'p>| {
            let extends =
                || owner.file.slice(owner.file.templates()[owner.template].header).contains("implicit");
            if owner.kind() == TemplateKind::Class { !is_typed || extends() } else { true }
        };
        let mut members =
            if name == "apply" { Vec::new() } else { self.callees.symbols().implementations(name, fits) };
        members.retain(|member| {
            member.owner.kind() == TemplateKind::Class || member.signature().is_some_and(|f| f.extension)
        });
        self.invoke_member(&members, receiver, Some(call), expr)
    }

    fn is_configured(&self, name: &str) -> bool {
        let calls = self.callees.calls();
        [&calls.releases, &calls.eager, &calls.lazy]
            .into_iter()
            .flatten()
            .any(|configured| configured == name)
    }

    /// A method that the configuration describes.
    fn configured(&mut self, receiver: &Receiver<'p>, call: &'p Call, expr: &'p Expr) -> Option<Value<'p>> {
        if !self.is_configured(&call.name) {
            return None;
        }
        let (calls, span) = (self.callees.calls(), self.focus(expr));
        let mut values = self.arguments(call, Runs::Sometime);
        values.push(receiver.value.clone());
        let vars: Vec<_> = values.iter().filter_map(|value| value.var).collect();
        if calls.eager.contains(&call.name) {
            self.run(vars.clone(), Job::Action, span);
        }
        if calls.releases.contains(&call.name) {
            self.builder.emit(Op::HandOn(vars), span);
        }
        let via = Via::Build(crate::ir::AliasKind::Lineage);
        let held =
            values.iter().filter_map(|value| value.via(via)).filter(|_| calls.lazy.contains(&call.name));
        Some(self.flow(held.collect::<Vec<_>>(), Ty::Unknown, span))
    }

    /// The values of all the arguments, in order.
    pub(super) fn arguments(&mut self, call: &'p Call, runs: Runs) -> Vec<Value<'p>> {
        let value = |this: &mut Self, value: &'p Expr| match value.as_lambda() {
            Some(_) => this.closure(value, runs),
            None => this.expr(value),
        };
        call.arguments().map(|argument| value(self, &argument.value)).collect()
    }
}
