//! What a call is where its receiver's type does not say. Nearly every answer here is a guess.

use super::exprs::Walk;
use super::targets::Choice;
use super::{Basis, CallSite, Shape, Signature, Target, Ty, tuple_index};
use crate::model::control::{self, APPLY, COPY, Control};
use crate::model::guesses::{self, Setting};
use crate::model::{self, Effect, Family, Method, caches, details, trusted};
use crate::semantic::{Owner, TypeKind};
use crate::syntax::TemplateKind;
use crate::syntax::tree::{Expr, Kind, Role};

/// The row starts work, but the call has no brackets and no stream before it: it reads a field of that name.
fn is_field_named(row: Method, site: CallSite) -> bool {
    let mut chain = std::iter::successors(site.call, |call| call.receiver.as_ref()?.as_call());
    row.effect == Effect::Start
        && site.lists().is_empty()
        && !chain.any(|call| guesses::opens_stream(&call.name))
}

impl<'p> Walk<'_, 'p> {
    pub fn family_by_name(&self, receiver: &'p Expr, site: CallSite<'p>) -> Option<Family> {
        let name = match &receiver.peeled().kind {
            Kind::Call(getter) if guesses::unwraps_holder(&getter.name) => {
                getter.receiver.as_ref()?.last_name()?
            }
            Kind::Call(function) => &function.name,
            _ => receiver.as_name()?,
        };
        if site.role() == Role::Broadcast && site.arity() == 1 {
            guesses::is_broadcasting_context(name, self.inference.setting(&self.typed))
                .then_some(Family::Context)
        } else {
            guesses::family_by_name(name)
        }
    }

    /// A method of a receiver that is not of the table's types, going by the method's name and its arguments.
    pub fn guess(&mut self, ty: &Ty<'p>, site: CallSite<'p>) -> Choice<'p> {
        let (name, arity) = (site.name, site.arity());
        let row = |family| model::method(family, name, arity);
        let lambda = site.arguments().find(|argument| argument.as_lambda().is_some());
        let target = if let Some(control @ (Control::Breakable | Control::Break)) =
            control::control("", name, arity)
        {
            Target::Control(control)
        } else if site.receiver().and_then(Expr::last_name).is_some_and(|it| details::ends_process(it, name))
        {
            Target::Row(Method { effect: Effect::Exit, result: Family::Scalar })
        } else if let Some(row) = row(Family::Unknown).filter(|row| !is_field_named(*row, site)) {
            return (
                Target::Row(row),
                if trusted::is_of_every_object(name) { Basis::Known } else { Basis::Guessed },
            );
        } else if model::is_operator(name) {
            return (Target::Operator, Basis::Known);
        } else if name == COPY && site.lists().iter().flatten().any(|argument| argument.name.is_some()) {
            Target::Copy(None)
        } else if matches!(ty.shape, Shape::Function | Shape::Tuple)
            || (lambda.is_none() && guesses::is_too_common(name))
        {
            return self.unlisted(ty, site);
        } else {
            let distributed = guesses::distributed_row(name, arity);
            match (row(Family::Collection).or(row(Family::Option)), distributed) {
                (Some(local), _)
                    if details::adds(name, arity) || lambda.is_some_and(|it| self.runs_on_driver(it)) =>
                {
                    Target::GuessedLocal(self.adjusted(local, ty, site))
                }
                (_, Some(row)) if row.effect.is_action() && self.takes_work(site) => {
                    return self.unlisted(ty, site);
                }
                (Some(local), _) => Target::GuessedEither { local, distributed },
                (None, Some(row)) if row.effect.is_action() => match self.unlisted(ty, site).0 {
                    own @ Target::Overloads(_) => own,
                    _ => Target::GuessedAction(row),
                },
                (None, Some(row)) if row.effect.builds_work() => Target::GuessedWork(row),
                (None, Some(row)) => Target::Row(row),
                (None, None) => return self.unlisted(ty, site),
            }
        };
        (target, Basis::Guessed)
    }

    /// The lambda does something that a task cannot, so whatever runs it is no RDD.
    ///
    /// ```scala
    /// days.foreach(day => orders.filter(_.day == day).count())
    /// ```
    fn runs_on_driver(&mut self, lambda: &'p Expr) -> bool {
        self.expr(lambda);
        let is_of_driver = |expr: &Expr| {
            let effect = expr
                .as_call()
                .filter(|it| it.receiver.is_some())
                .and_then(|it| model::method(Family::Unknown, &it.name, it.arity()));
            let is_call = self.typed.resolved(expr).is_some_and(|it| {
                it.call.caches.is_some() || matches!(it.call.target, Target::Acquire | Target::Release(_))
            });
            let is_local = self.typed.locals.named_by(expr).is_some();
            let (ty, is_made) = (
                self.typed.ty(expr),
                matches!(self.typed.target(expr), Some(Target::Method(_) | Target::Local(_))),
            );
            matches!(expr.kind, Kind::Return(_))
                || is_call
                || effect.is_some_and(|row| {
                    matches!(row.effect, Effect::Action | Effect::Aggregate | Effect::Register)
                })
                || (guesses::is_driver_only(ty.family()) && (is_local || ty.basis == Basis::Known))
                || (is_made
                    && ty.family() == Family::Broadcast
                    && expr.as_call().is_some_and(|it| it.arity() > 0))
        };
        lambda.find(is_of_driver).is_some()
    }

    /// An argument is a variable with an RDD, a Dataset or a broadcast, which no action of Spark's takes.
    fn takes_work(&self, site: CallSite<'p>) -> bool {
        let mut families = site
            .arguments()
            .filter_map(|it| self.typed.locals.named_by(it))
            .map(|it| self.typed.local_type(it).family());
        site.lists().len() == 1 && families.any(|family| family.is_work() || family == Family::Broadcast)
    }

    /// A method that neither the table nor the receiver's class has: a field, an extension, or unknown.
    pub fn unlisted(&self, ty: &Ty<'p>, site: CallSite<'p>) -> Choice<'p> {
        let is_own = matches!(site.receiver(), Some(Expr { kind: Kind::This, .. }));
        let may_be_field = is_own || (ty.family() == Family::Unknown && ty.class().is_none());
        let project = self.symbols.project;
        // A method without brackets is looked for only where it may make a broadcast.
        let may_make_one =
            || project.defining_function(site.name).iter().any(|&file| project.digest(file).calls_broadcast);
        if site.name == APPLY {
            return (Target::Unknown, Basis::Known);
        } else if ty.shape == Shape::Tuple && tuple_index(site.name).is_some() {
            return (if site.lists().is_empty() { Target::Part } else { Target::Unknown }, Basis::Known);
        } else if site.lists().is_empty() && may_be_field && !may_make_one() {
            return (Target::Part, Basis::Guessed);
        }
        let fits = |owner: Owner<'p>| {
            let is_sparks = || !matches!(self.symbols.kind_of_class(owner), TypeKind::Class(_));
            owner.kind() != TemplateKind::Class
                || owner.is_implicit_class()
                || (ty.is_unknown() && !is_sparks())
        };
        let mut members = self.symbols.implementations(site.name, fits);
        members.retain(|&member| {
            Signature::of_method(member).is_some_and(|signature| {
                (member.owner.kind() == TemplateKind::Class || signature.extension)
                    && (site.lists().is_empty() || signature.accepts(site.arity()))
            })
        });
        let is_field = site.lists().is_empty()
            && may_be_field
            && !members.iter().any(|&it| self.inference.type_of(it).has_handle());
        match members.is_empty() {
            _ if is_field => (Target::Part, Basis::Guessed),
            true => (Target::Unknown, Basis::Known),
            false => (Target::Overloads(members), Basis::Guessed),
        }
    }

    /// What a `persist` or a `cache` on `receiver` caches, if the call is likely Spark's. A receiver of unknown type
    /// gets the family that its other uses suggest:
    ///
    /// ```scala
    /// val rows = load(path).cache()
    /// rows.withColumn("day", lit(1)) // Only a Dataset has this method.
    /// ```
    pub fn cached_family(&mut self, receiver: &mut Ty<'p>, site: CallSite<'p>) -> Option<Family> {
        let (expr, level) = (site.receiver()?, site.first_argument());
        if level.and_then(Expr::last_name) == Some(caches::NO_LEVEL) {
            return None;
        } else if !receiver.is_unknown() {
            return Some(receiver.family()).filter(|&family| caches::is_cacheable(family));
        }
        let has_level = level
            .map(|level| level.find(|part| part.last_name().is_some_and(caches::names_a_level)).is_some());
        let told =
            |expr: &Expr| expr.as_call().and_then(|call| caches::family_told_by(&call.name, call.arity()));
        // The last call of a chain may turn one family into another, so its result counts.
        let gave = expr
            .as_call()
            .and_then(|call| Some(model::method(told(expr)?, &call.name, call.arity())?.result));
        let is_its_value = |it: &Expr| matches!(&it.kind, Kind::Let(binding) if binding.value.as_ref().is_some_and(|it| std::ptr::eq(it.peeled(), site.expr)));
        let statement = self.typed.body.code().into_iter().find_map(|code| code.find(is_its_value));
        let names = [expr.as_name(), statement.and_then(|it| it.defined_names().pop())];
        let is_telling = |user: &Expr| {
            let name = user.as_call().and_then(|call| call.receiver.as_ref()?.as_name());
            name.is_some() && names.contains(&name) && told(user).is_some()
        };
        let by_use = || self.typed.body.code().into_iter().find_map(|code| told(code.find(is_telling)?));
        if let Some(family) = gave.filter(|&it| caches::is_cacheable(it)).or_else(by_use) {
            *receiver = Ty::of(family).guessed();
            self.refine(expr, receiver.clone());
            return Some(family);
        }
        // What a library's object gives is more likely that library's.
        let root = std::iter::successors(Some(expr), |it| it.as_call()?.receiver.as_ref()).last()?;
        let is_another = || self.typed.ty(root).is_library() || self.symbols.defines_method(site.name);
        (has_level.unwrap_or_else(|| !is_another()) && self.inference.setting(&self.typed) == Setting::Spark)
            .then_some(Family::Unknown)
    }
}
