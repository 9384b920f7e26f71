//! What a call is where its receiver's type does not say: here the resolver guesses.

use super::{CallSite, Target};
use super::{Resolver, Signature, step_to};
use crate::ir::{Ty, inspect};
use crate::model::control::{self, APPLY, COPY, Control};
use crate::model::{self, Effect, Family, Method, details, guesses};
use crate::semantic::{Owner, TypeKind};
use crate::syntax::TemplateKind;
use crate::syntax::tree::{Expr, Kind, Role};

impl<'p> Resolver<'_, 'p> {
    pub(super) fn family_by_name(self, receiver: &'p Expr, site: CallSite<'p>) -> Option<Family> {
        let name = match &receiver.peeled().kind {
            Kind::Call(getter) if guesses::unwraps_holder(&getter.name) => {
                getter.receiver.as_ref()?.last_name()?
            }
            Kind::Call(function) => &function.name,
            _ => receiver.as_name()?,
        };
        if site.role() == Role::Broadcast && site.arity() == 1 {
            guesses::is_broadcasting_context(name, self.setting()).then_some(Family::Context)
        } else {
            guesses::family_by_name(name)
        }
    }

    /// A method of a receiver that is not of the table's types, going by the method's name and its arguments.
    pub(super) fn guess(self, ty: &Ty<'p>, site: CallSite<'p>) -> Target<'p> {
        let (name, arity) = (site.name, site.arity());
        let row = |family| model::method(family, name, arity);
        let lambda = site.arguments().find(|argument| argument.as_lambda().is_some());
        let is_named = site.lists().iter().flatten().any(|argument| argument.name.is_some());
        if let Some(control @ (Control::Breakable | Control::Break)) = control::control("", name, arity) {
            return Target::Control(control);
        } else if site.receiver().and_then(Expr::last_name).is_some_and(|it| details::ends_process(it, name))
        {
            return Target::Row(Method { effect: Effect::Exit, result: Family::Scalar });
        } else if let Some(row) = row(Family::Unknown).filter(|row| !is_field_named(*row, site)) {
            return Target::Row(row);
        } else if model::is_operator(name) {
            return Target::Operator;
        } else if name == COPY && is_named {
            return Target::Copy(None);
        } else if matches!(ty, Ty::Function(_) | Ty::Tuple(_))
            || (lambda.is_none() && guesses::is_too_common(name))
        {
            return self.unlisted(ty, site);
        }
        let distributed = guesses::distributed_row(name, arity);
        match (row(Family::Collection).or(row(Family::Option)), distributed) {
            (Some(local), _)
                if details::adds(name, arity)
                    || lambda.is_some_and(|it| inspect::runs_on_driver(self, it)) =>
            {
                Target::GuessedLocal(local)
            }
            (_, Some(row)) if row.effect.is_action() && self.takes_work(site) => self.unlisted(ty, site),
            (Some(local), _) => Target::GuessedEither { local, distributed },
            (None, Some(row)) if row.effect.is_action() => match self.unlisted(ty, site) {
                own @ Target::Methods(_) => own,
                _ => Target::GuessedAction(row),
            },
            (None, Some(row)) if row.effect.builds_work() => Target::GuessedWork(row),
            (None, Some(row)) => Target::Row(row),
            (None, None) => self.unlisted(ty, site),
        }
    }

    /// An argument is a variable with an RDD, a Dataset or a broadcast, which no action of Spark's takes.
    fn takes_work(self, site: CallSite<'p>) -> bool {
        let is_work = |var| {
            self.variables[var].ty.family().is_work() || self.variables[var].ty.family() == Family::Broadcast
        };
        site.lists().len() == 1
            && site.arguments().filter_map(|argument| self.scopes.var_named(argument)).any(is_work)
    }

    /// A method that neither the table nor the receiver's class has: an extension, a field, or unknown.
    pub fn unlisted(self, ty: &Ty<'p>, site: CallSite<'p>) -> Target<'p> {
        let is_own = matches!(site.receiver(), Some(Expr { kind: Kind::This, .. }));
        let may_be_field = is_own || matches!(ty, Ty::Unknown | Ty::Foreign | Ty::Tuple(_) | Ty::Function(_));
        if site.lists().is_empty() && may_be_field && !self.callees.is_factory(site.name) {
            return Target::Part(step_to(site.name));
        } else if site.name == APPLY {
            return Target::Unknown;
        }
        let fits = |owner: Owner<'p>| {
            let is_sparks = || !matches!(self.symbols().kind_of_class(owner), TypeKind::Class(_));
            owner.kind() != TemplateKind::Class
                || owner.is_implicit_class()
                || (*ty == Ty::Unknown && !is_sparks())
        };
        let mut members = self.symbols().implementations(site.name, fits);
        members.retain(|&member| {
            Signature::of_method(member).is_some_and(|signature| {
                (member.owner.kind() == TemplateKind::Class || signature.extension)
                    && (site.lists().is_empty() || signature.accepts(site.arity()))
            })
        });
        if members.is_empty() { Target::Unknown } else { Target::Methods(members) }
    }
}

/// The row starts work, but the call has no brackets and no stream before it: it reads a field of that name.
fn is_field_named(row: Method, site: CallSite) -> bool {
    let mut chain = std::iter::successors(site.call, |call| call.receiver.as_ref()?.as_call());
    row.effect == Effect::Start
        && site.lists().is_empty()
        && !chain.any(|call| guesses::opens_stream(&call.name))
}
