//! Makes a local collection, and puts elements into it or takes them out.

use super::Lowering;
use super::calls::Receiver;
use super::functions::Runs;
use crate::infer::{CallSite, Ty};
use crate::ir::variables::{Value, all_via};
use crate::ir::{AliasKind, Op, Step, Via};
use crate::model::details::{self, Constructor};
use crate::model::{self, Effect, Family, Method};

impl<'p> Lowering<'_, 'p> {
    /// `Seq(a, b)`, `Some(x)`, `Array.fill(n)(x)`, `Iterator.continually(x)`: the `method` of a collection's companion.
    pub(super) fn construct(&mut self, family: Family, method: &str, site: CallSite<'p>) -> Value<'p> {
        let (constructor, span) = (details::constructor(method), site.expr.span);
        let ty = self.ty(site);
        if family == Family::Iterator && constructor != Constructor::Listed {
            let closures: Vec<_> =
                site.arguments().map(|argument| self.closure(argument, Runs::Sometime)).collect();
            let mut inputs = all_via(&closures, Via::Build(AliasKind::Closure));
            inputs.extend(
                site.arguments().filter_map(|code| self.returned_by(code).via(Via::Wrap(Step::Element))),
            );
            return self.out.flow(inputs, ty, span);
        }
        if let (Constructor::Fill | Constructor::Tabulate, [sizes, each]) = (constructor, site.lists())
            && let [each] = &each[..]
        {
            sizes.iter().for_each(|size| _ = self.expr(&size.value));
            let to = self.out.temporary();
            let prepared =
                if constructor == Constructor::Fill { Value::default() } else { self.prepare(&each.value) };
            let counter = Value::empty(Ty::containing(family, Ty::SCALAR)).into();
            self.visit(&counter, site, |this, index| {
                let made = match constructor {
                    Constructor::Fill => this.expr(&each.value),
                    _ => this.apply(&each.value, &prepared, vec![index; sizes.len()]),
                };
                this.out.flow_into(
                    to,
                    made.via(if sizes.len() > 1 { Via::Vague } else { Via::Wrap(Step::Element) }),
                    span,
                );
            });
            return Value::new(to, ty);
        }
        let values = self.arguments(site, Runs::Sometime);
        let written = || site.lists().iter().flatten();
        let is_listed = constructor == Constructor::Listed;
        let inputs = written().zip(&values).filter_map(|(argument, value)| match is_listed {
            _ if argument.spread => value.via(Via::Copy),
            true => value.via(Via::Wrap(Step::Element)),
            false => value.via(Via::Vague),
        });
        self.out.fresh(inputs, ty, span)
    }

    /// An `add` or `addall` row, or an operator such as `:+=`.
    pub(super) fn add(&mut self, effect: Effect, receiver: Receiver<'p>, site: CallSite<'p>) -> Value<'p> {
        let (mut values, span, own) = (self.arguments(site, Runs::Sometime), site.span, &receiver.value.ty);
        if effect == Effect::AddAll {
            values = values.into_iter().map(|value| self.read_into(own, value, site)).collect();
        }
        let is_collection = own.family() == Family::Collection;
        let via = match effect {
            _ if values.len() > 1 || !is_collection => Via::Vague,
            Effect::AddAll => Via::Copy,
            _ => Via::Wrap(Step::Element),
        };
        let from = all_via(&values, via);
        if from.is_empty() || own.is_plain_data() && !is_collection {
            return receiver.value;
        }
        if !is_collection {
            self.out.expose(&values, span);
        }
        let place = receiver.expr.and_then(|expr| self.resolver().place(expr));
        let whole = place.as_ref().filter(|place| place.path.is_empty()).map(|place| place.var);
        let to = whole.or(receiver.value.var).unwrap_or_else(|| self.out.temporary());
        // `xs :+= x` gives the `var` a new collection, and leaves the old one as it was.
        let is_reassigned =
            whole.is_some() && model::method(Family::Collection, site.name, site.arity()).is_none();
        let mut owners = self.out.variables[to].part_of.clone();
        owners.retain(|owner| !is_reassigned && place.as_ref().is_none_or(|place| place.var != *owner));
        self.out.store(owners, &values, span);
        self.out.fill(to, from, span);
        // The collection is a part of a variable, which now holds what it does.
        if let Some(place) = place.filter(|place| !place.path.is_empty()) {
            let wrap = |part: Value<'p>, &step| self.out.flow(part.via(Via::Wrap(step)), Ty::UNKNOWN, span);
            let owner = place.path.iter().rev().fold(Value::new(to, Ty::UNKNOWN), wrap);
            self.out.fill(place.var, all_via(&[owner], Via::Copy), span);
        }
        Value::new(to, self.ty(site))
    }

    /// A method of an `AtomicReference`. It gives what the reference had, and a `replace` row then assigns it.
    pub(super) fn cell(&mut self, effect: Effect, receiver: &Receiver<'p>, site: CallSite<'p>) -> Value<'p> {
        let (new, cell) = (self.arguments(site, Runs::Sometime), &receiver.value);
        let old = self.out.flow(cell.via(Via::Unwrap(Step::Element)), cell.ty.element(), site.span);
        let place = receiver.expr.and_then(|expr| Some((self.resolver().place(expr)?, expr.last_name()?)));
        match (effect, place, &new[..]) {
            (Effect::Replace, Some((place, name)), [new]) => {
                self.assign_to(place.then(Step::Element), new, name, site.span)
            }
            (Effect::Replace, ..) => self.out.hand_on(&new, site.span),
            _ => {}
        }
        old
    }

    /// A `remove` or `clear` row.
    pub(super) fn remove(
        &mut self,
        method: Method,
        receiver: &Receiver<'p>,
        site: CallSite<'p>,
    ) -> Value<'p> {
        self.arguments(site, Runs::Sometime);
        let taken = self.out.flow(receiver.value.via(Via::Vague), self.ty(site), site.span);
        if let Some(place) = receiver.expr.and_then(|expr| self.resolver().place(expr)) {
            self.out.emit(
                if method.effect == Effect::Clear { Op::Clear(place) } else { Op::Loosen(place) },
                site.span,
            );
        }
        taken
    }
}
