//! Evaluates the receiver of a call, and sends the call to the code that emits its kind of target.

use super::Lowering;
use super::functions::Runs;
use super::invoke::Application;
use crate::infer::{CallSite, Head, Resolution, Target, Ty};
use crate::ir::builder::Quiet;
use crate::ir::scopes::Binding;
use crate::ir::variables::{Value, all_via, vars};
use crate::ir::{AliasKind, Input, Job, Op, Place, SiteKind, Step, Var, Via};
use crate::model::control::{APPLY, CONSTRUCTOR};
use crate::model::{Family, caches, details, guesses};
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

impl<'p> Lowering<'_, 'p> {
    /// A call, a selection or a bare name.
    pub(super) fn call(&mut self, site: CallSite<'p>) -> Value<'p> {
        if self.is_own_constructor(site) {
            let arguments = self.arguments(site, Runs::Sometime);
            self.out.store([Var::THIS], &arguments, site.span);
            return Value::default();
        }
        let (this, typed) = (Value::new(Var::THIS, Ty::UNKNOWN), self.typed);
        let resolved = match (self.scopes.get(site.expr, site.name), typed.resolved(site.expr)) {
            (Some(Binding::Var(var)), _) => {
                let value = self.read(var, site.call.map_or(site.expr.span, |call| call.name_span));
                return self.applied(value, site);
            }
            (_, Some(resolved)) => resolved,
            // The values of a local class are its fields.
            (_, None) => return self.field(&this, typed.ty(site.expr), site),
        };
        let receiver = match (resolved.head, &resolved.call.target) {
            (Head::Local, &Target::Local(local)) => match self.scopes.binding(local) {
                Some(Binding::Function(id)) => return self.call_local(id, site),
                _ => this,
            },
            (Head::Receiver(expr), _) => {
                let is_deferred = details::deferred_operand(site.name) == Some(details::Operand::Receiver);
                let value = if is_deferred { self.operand(expr) } else { self.expr(expr) };
                return self.method(Receiver { value, expr: Some(expr) }, site);
            }
            (Head::Imported(root, path), _) => match self.resolver().imported_place(root, path) {
                Some(place) => self.out.read_place(&place, Ty::UNKNOWN, site.expr.span),
                None => self.holder_of(site.expr, site.expr.span),
            },
            (Head::Instance(class), _) if self.resolver().encloses(class) => this,
            (Head::Unseen, Target::Unknown) if !guesses::is_setter(site.name, site.arity()) => {
                // It may be a member of a variable that something is imported from.
                let importers = resolved.importers.iter().filter_map(|&local| self.scopes.var_of(local));
                let inputs: Vec<_> = importers.map(|var| Input { var, via: Via::Vague }).collect();
                self.out.flow(inputs, Ty::UNKNOWN, site.span)
            }
            (Head::Super | Head::Unseen | Head::Local, _) => this,
            (Head::Static, Target::Unknown) if site.is_bare() => return self.out.outside(Ty::UNKNOWN),
            (Head::Instance(_), _) | (_, Target::Unknown) => self.out.outside(Ty::UNKNOWN),
            (Head::Static, _) => Value::default(),
        };
        self.method(receiver.into(), site)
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
            Some(partial) => self.complete(partial.clone(), site.applied()),
            None => self.method(value.into(), site.applied()),
        }
    }

    fn method(&mut self, mut receiver: Receiver<'p>, site: CallSite<'p>) -> Value<'p> {
        let Some(call) = self.typed.resolution(site) else { return Value::default() };
        let site = CallSite { name: call.name, ..site };
        receiver.value.ty = call.receiver.clone();
        if let Some(resource) = self.manage(&receiver.value, site) {
            return resource;
        } else if self.follows_caches()
            && (receiver.expr.is_some() || caches::sweep(site.name).is_some())
            && let Some(value) = self.cache_call(call, &receiver, site)
        {
            return value;
        }
        let value = self.emit_target(call, receiver, site);
        if call.result.family().is_context()
            && !call.receiver.family().is_context()
            && !site.lists().is_empty()
        {
            self.out.emit(Op::NewContext, site.span);
        }
        value
    }

    fn emit_target(
        &mut self,
        call: &Resolution<'p>,
        receiver: Receiver<'p>,
        site: CallSite<'p>,
    ) -> Value<'p> {
        let ty = call.result.clone();
        match call.target {
            Target::Acquire => self.acquire(site),
            Target::Release(verb) => self.release(&receiver.value, verb, site),
            Target::Read => {
                receiver.value.var.into_iter().for_each(|var| _ = self.out.emit(Op::Read(var), site.span));
                self.field(&receiver.value, ty, site)
            }
            Target::Configured => self.configured(receiver.value, site),
            Target::Control(control) => self.control(control, site),
            Target::Row(method) => self.library(method, receiver, site),
            Target::Operator => self.operator(receiver, site),
            Target::Collection { family, ref method, .. } => self.construct(family, method, site),
            Target::Method(member) => self.complete(Application::of_method(member, receiver), site),
            Target::Overloads(ref overloads) => self.call_unknown(overloads, receiver, site),
            Target::Unknown | Target::Local(_) => self.call_unknown(&[], receiver, site),
            Target::Field(_) => {
                if receiver.value.var == Some(Var::THIS) {
                    self.out.borrow(Place::from(Var::THIS).then(Step::Field(site.name)), &ty, site.name);
                }
                self.field(&receiver.value, ty, site)
            }
            Target::Object(_) => receiver.value,
            Target::Constructor(class) => {
                let passed =
                    self.constructor_arguments(Some(class), &Vec::from_iter(site.lists().iter().flatten()));
                let object = self.object_of(ty, &passed, Vec::new(), site.expr.span);
                self.constructed(object, site.expr)
            }
            Target::Copy(class) => self.copy(class, &receiver.value, site),
            Target::Part => {
                // A member of a cached value may be work that is built from it.
                let ways = [Via::Unwrap(Step::named(site.name))]
                    .into_iter()
                    .chain(self.follows_caches().then_some(Via::Itself(AliasKind::Perhaps)));
                self.out.flow(ways.filter_map(|via| receiver.value.via(via)), ty, site.expr.span)
            }
            Target::Constant => Value::default(),
            Target::GuessedLocal(method) => self.guessed_local(method, receiver, site),
            Target::GuessedEither { local, distributed } => {
                self.guessed_either(local, distributed, &receiver, site)
            }
            Target::GuessedAction(_) if site.lists().is_empty() && receiver.value.var.is_none() => {
                Value::default()
            }
            Target::GuessedAction(method) => self.action(method, Job::Guessed, &receiver, site),
            Target::GuessedWork(method) => self.guessed_work(method, receiver, site),
        }
    }

    /// The field of `owner` that the call names, applied to the call's arguments if it has any.
    fn field(&mut self, owner: &Value<'p>, ty: Ty<'p>, site: CallSite<'p>) -> Value<'p> {
        let value = self.out.flow(owner.via(Via::Unwrap(Step::Field(site.name))), ty, site.expr.span);
        self.applied(value, site)
    }

    fn acquire(&mut self, site: CallSite<'p>) -> Value<'p> {
        // A method value, or a call by another name, is not followed, and the check reports that.
        if site.arity() == 0 || site.role() != Role::Broadcast {
            return Value::default();
        }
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
        Value::new(to, self.ty(site))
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
                Ty::UNKNOWN,
                site.expr.span,
            );
        }
        Value::default()
    }

    /// A method that the configuration describes.
    fn configured(&mut self, receiver: Value<'p>, site: CallSite<'p>) -> Value<'p> {
        let calls = self.inference().calls;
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
            return self.out.flow(all_via(&values, Via::Build(AliasKind::Lineage)), Ty::UNKNOWN, site.span);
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
