//! Evaluates the receiver of a call, asks what the call is, and sends it to the code that emits that kind.

use super::Lowering;
use super::functions::Runs;
use crate::ir::builder::Quiet;
use crate::ir::resolve::{CallSite, Head, Imported, Target};
use crate::ir::variables::{Value, all_via, vars};
use crate::ir::{AliasKind, Job, Op, Place, SiteKind, Step, Ty, Var, Via};
use crate::model::control::{APPLY, CONSTRUCTOR};
use crate::model::{Effect, Family, Method, details, guesses};
use crate::semantic::{Owner, Term};
use crate::syntax::tree::{Expr, Kind, Role, Verb};

/// What a method is called on.
#[derive(Clone, Default)]
pub struct Receiver<'p> {
    pub value: Value<'p>,
    pub expr: Option<&'p Expr>,
}

impl<'p> From<Value<'p>> for Receiver<'p> {
    fn from(value: Value<'p>) -> Self {
        Receiver { value, expr: None }
    }
}

pub(super) fn is_context(ty: &Ty) -> bool {
    matches!(ty.family(), Family::Context | Family::Session | Family::Streaming)
}

impl<'p> Lowering<'_, 'p> {
    /// A call, a selection or a bare name.
    pub(super) fn call(&mut self, site: CallSite<'p>) -> Value<'p> {
        if let Some(call) = site.call.filter(|call| call.role == Role::Broadcast) {
            self.is_sparks.entry(call.name_span).or_insert(false);
        }
        if self.is_own_constructor(site) {
            let arguments = self.arguments(site, Runs::Sometime);
            self.out.store([Var::THIS], &arguments, site.span);
            return Value::empty(Ty::SCALAR);
        }
        match self.resolver().head(site) {
            Head::Var(var) => {
                let value = self.read(var, site.call.map_or(site.expr.span, |call| call.name_span));
                self.applied(value, site)
            }
            Head::Function(id) => self.call_local(id, site),
            Head::Term(term @ Term::Library(_)) if details::summons(site.name) && site.lists().is_empty() => {
                let value = self.call_static(&term, site);
                Value { ty: self.resolver().written(site.call.and_then(|call| call.types.first())), ..value }
            }
            Head::Term(term) => self.call_static(&term, site),
            Head::Imported(Imported { name, place, ty, .. }) => {
                let value = match place {
                    Some(place) => self.out.read_place(&place, ty, site.expr.span),
                    None => Value::empty(ty),
                };
                self.method(value.into(), CallSite { name, ..site })
            }
            Head::OfObject(id) => {
                let object = self.capture(self.scopes.function(id).expr, site.expr.span);
                self.emit_call(Target::Unknown, Value { ty: Ty::Unknown, ..object }.into(), site)
            }
            Head::Super => {
                // The receiver gets no class, so that no override runs in place of the parent's body.
                let members = self.callees.symbols().super_members(self.owner, site.name);
                self.emit_call(Target::Methods(members), Value::new(Var::THIS, Ty::Unknown).into(), site)
            }
            Head::Receiver(expr) => {
                let is_deferred = details::deferred_operand(site.name) == Some(details::Operand::Receiver);
                let value = if is_deferred { self.operand(expr) } else { self.expr(expr) };
                self.method(Receiver { value, expr: Some(expr) }, site)
            }
        }
    }

    /// `this(…)` in a secondary constructor.
    fn is_own_constructor(&self, site: CallSite<'p>) -> bool {
        let is_on_this = site
            .receiver()
            .map_or(site.name == CONSTRUCTOR, |it| matches!(it.kind, Kind::This) && site.name == APPLY);
        is_on_this && self.out.builder.graph.function.is_some_and(|function| function.name == CONSTRUCTOR)
    }

    /// `value` itself, or `value(…)` if the call has arguments.
    pub(super) fn applied(&mut self, value: Value<'p>, site: CallSite<'p>) -> Value<'p> {
        match value.var.and_then(|var| self.partial.get(&var)) {
            _ if site.lists().is_empty() => value,
            Some(partial) => self.complete(partial.clone(), site),
            None => self.method(value.into(), site.applied()),
        }
    }

    pub(super) fn method(&mut self, mut receiver: Receiver<'p>, site: CallSite<'p>) -> Value<'p> {
        if let Some(resource) = self.manage(&receiver.value, site) {
            return resource;
        }
        receiver.value.ty = self.resolver().receiver_type(receiver.value.ty, receiver.expr, site);
        let target = self.resolver().target(&receiver.value.ty, site);
        if self.follows_caches()
            && let Some(value) = self.cache_call(&target, &receiver, site)
        {
            self.record_target(site, &target, &receiver.value.ty);
            return value;
        }
        self.emit_call(target, receiver, site)
    }

    /// An object of the project, or the instance of a class around this code.
    fn instance_of(&mut self, class: Owner<'p>) -> Value<'p> {
        if self.resolver().encloses(class) {
            Value::new(Var::THIS, Ty::Class(class))
        } else {
            self.out.outside(Ty::Class(class))
        }
    }

    fn call_static(&mut self, term: &Term<'p>, site: CallSite<'p>) -> Value<'p> {
        let is_value = site.call.is_none_or(|call| call.lists.is_empty() && call.types.is_empty());
        if let (Term::Object(object), true) = (term, is_value) {
            return self.instance_of(*object);
        }
        let target = self.resolver().static_target(term, site);
        let is_known =
            matches!(target, Target::Control(_) | Target::Row(Method { effect: Effect::Inspect, .. }));
        if self.resolver().is_unseen_field(term, site) {
            let this = Value::new(Var::THIS, Ty::Unknown);
            if is_value && !is_known {
                return self.emit_call(Target::Part(Step::Field(site.name)), this.into(), site);
            } else if matches!(target, Target::Unknown) {
                return self.call_unseen(this, site);
            }
        }
        let receiver = match (term, &target) {
            (Term::Members(class, _) | Term::Object(class), Target::Methods(_) | Target::Field(_)) => {
                self.instance_of(*class)
            }
            (_, Target::Unknown | Target::Apply { .. }) if is_value => return self.out.outside(Ty::Unknown),
            (_, Target::Unknown) => self.out.outside(Ty::Unknown),
            _ => Value::default(),
        };
        self.emit_call(target, receiver.into(), site)
    }

    /// A bare call with no definition in sight. It may be inherited from a library, or imported from a variable.
    fn call_unseen(&mut self, this: Value<'p>, site: CallSite<'p>) -> Value<'p> {
        let importers = self.resolver().importers(site.name);
        let inputs = importers.into_iter().filter_map(|var| Value::new(var, Ty::Unknown).via(Via::Vague));
        let imported = self.out.flow(inputs, Ty::Unknown, site.span);
        let receiver = if guesses::is_setter(site.name, site.arity()) { this } else { imported };
        self.emit_call(Target::Unknown, receiver.into(), site)
    }

    fn emit_call(&mut self, target: Target<'p>, receiver: Receiver<'p>, site: CallSite<'p>) -> Value<'p> {
        self.record_target(site, &target, &receiver.value.ty);
        let is_derived = is_context(&receiver.value.ty) || site.lists().is_empty();
        let value = self.emit_target(target, receiver, site);
        if is_context(&value.ty) && !is_derived {
            self.out.emit(Op::NewContext, site.span);
        }
        value
    }

    fn emit_target(&mut self, target: Target<'p>, receiver: Receiver<'p>, site: CallSite<'p>) -> Value<'p> {
        match target {
            Target::Acquire => self.acquire(site),
            Target::Release(verb) => self.release(&receiver.value, verb, site),
            Target::Read => {
                receiver.value.var.into_iter().for_each(|var| _ = self.out.emit(Op::Read(var), site.span));
                self.field(&receiver.value, receiver.value.ty.element(), site)
            }
            Target::Configured => self.configured(receiver.value, site),
            Target::Control(control) => self.control(control, site),
            Target::Row(method) => self.library(method, receiver, site),
            Target::Operator => self.operator(receiver, site),
            Target::Collection { class, family, method } => self.construct(&class, family, &method, site),
            Target::Methods(overloads) => self.call_method(&overloads, receiver, site),
            Target::Field(member) => {
                let ty = self.callees.type_of(member);
                if receiver.value.var == Some(Var::THIS) {
                    self.out.borrow(Place::from(Var::THIS).then(Step::Field(site.name)), &ty, site.name);
                }
                self.field(&receiver.value, ty, site)
            }
            Target::Apply { class, methods } => self.apply_companion(class, &methods, site),
            Target::Copy(class) => self.copy(class, &receiver.value, site),
            Target::Part(step) => {
                let ty =
                    if let Step::Index(index) = step { receiver.value.ty.part(index) } else { Ty::Unknown };
                // A member of a cached value may be work that is built from it.
                let ways = [Via::Unwrap(step)]
                    .into_iter()
                    .chain(self.follows_caches().then_some(Via::Itself(AliasKind::Perhaps)));
                self.out.flow(ways.filter_map(|via| receiver.value.via(via)), ty, site.expr.span)
            }
            Target::Constant(ty) => Value::empty(ty),
            Target::GuessedLocal(method) => self.guessed_local(method, receiver, site),
            Target::GuessedEither { local, distributed } => {
                self.guessed_either(local, distributed, &receiver, site)
            }
            Target::GuessedAction(_) if site.lists().is_empty() && receiver.value.var.is_none() => {
                Value::default()
            }
            Target::GuessedAction(method) => self.action(method, Job::Guessed, &receiver, site),
            Target::GuessedWork(method) => self.guessed_work(method, receiver, site),
            Target::Unknown => self.call_method(&[], receiver, site),
        }
    }

    /// The field of `owner` that the call names, applied to the call's arguments if it has any.
    fn field(&mut self, owner: &Value<'p>, ty: Ty<'p>, site: CallSite<'p>) -> Value<'p> {
        let value = self.out.flow(owner.via(Via::Unwrap(Step::Field(site.name))), ty, site.expr.span);
        self.applied(value, site)
    }

    fn acquire(&mut self, site: CallSite<'p>) -> Value<'p> {
        let call = match site.call {
            Some(call) if site.arity() > 0 && site.role() == Role::Broadcast => call,
            other => {
                let name = other.map_or(site.expr.span, |call| call.name_span);
                self.is_sparks.remove(&name);
                self.unfollowed.push(name);
                return Value::default();
            }
        };
        self.is_sparks.insert(call.name_span, true);
        let values = self.quietly(Quiet::Everything, |this| this.arguments(site, Runs::Sometime));
        // Several arguments make a tuple; a second list has the class tag.
        let content = match &values[..site.arity()] {
            [only] => only.clone(),
            parts => self.out.tuple(parts, site.expr.span),
        };
        let to = self.out.temporary();
        // What is broadcast may itself hold another broadcast.
        self.out.flow_into(to, content.via(Via::Perhaps), site.span);
        if !self.follows_caches() {
            self.out.add_handle(SiteKind::Call, to, site.binding(), site.span);
        }
        Value::new(to, Ty::containing(Family::Broadcast, content.ty))
    }

    fn release(&mut self, handle: &Value<'p>, verb: Verb, site: CallSite<'p>) -> Value<'p> {
        self.quietly(Quiet::Everything, |this| this.arguments(site, Runs::Sometime));
        if let Some(var) = handle.var {
            self.out.emit(Op::Release(var, verb), site.span);
        }
        // Something of unknown type may be an RDD, whose `unpersist` returns it.
        if verb == Verb::Unpersist && handle.ty.family() == Family::Unknown {
            return self.out.flow(
                handle.via(Via::Unwrap(Step::Field(verb.name()))),
                Ty::Unknown,
                site.expr.span,
            );
        }
        Value::default()
    }

    /// A method that the configuration describes.
    fn configured(&mut self, receiver: Value<'p>, site: CallSite<'p>) -> Value<'p> {
        let calls = self.callees.calls();
        let is_among = |names: &[String]| names.iter().any(|name| name == site.name);
        let mut values = self.arguments(site, Runs::Sometime);
        values.push(receiver);
        if is_among(&calls.eager) {
            self.out.run(vars(&values), Job::Action, site.span);
        }
        if is_among(&calls.releases) {
            self.out.hand_on(&values, site.span);
        }
        if is_among(&calls.lazy) {
            return self.out.flow(all_via(&values, Via::Build(AliasKind::Lineage)), Ty::Unknown, site.span);
        }
        Value::default()
    }

    /// The values of all the arguments, in order.
    pub(super) fn arguments(&mut self, site: CallSite<'p>, runs: Runs) -> Vec<Value<'p>> {
        let value = |argument: &'p Expr| match argument.as_lambda() {
            Some(_) => self.closure(argument, runs),
            None => self.operand(argument),
        };
        site.arguments().map(value).collect()
    }
}
