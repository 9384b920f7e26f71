//! What the methods of local collections, options and iterators do with their elements.

use std::rc::Rc;

use super::Lowering;
use super::calls::Receiver;
use super::functions::Runs;
use crate::ir::builder::Quiet;
use crate::ir::inspect::Side;
use crate::ir::resolve::CallSite;
use crate::ir::variables::{Value, all_via};
use crate::ir::{Assumption, Input, Job, Op, Step, Ty, Via};
use crate::model::control::APPLY;
use crate::model::details::Operand;
use crate::model::{self, Effect, Family, Method, details, guesses};
use crate::source::Span;
use crate::syntax::tree::Expr;

/// The type of what a method gives on a `receiver`, if its row says `family` and its elements are of type `element`.
fn shaped<'p>(receiver: &Ty<'p>, name: &str, family: Family, element: Ty<'p>) -> Ty<'p> {
    match (receiver, family) {
        (Ty::Attempt(_), Family::Option) if !details::forgets_failure(name) => Ty::attempt(element),
        (Ty::Map(pair), Family::Collection) if **pair == element && !guesses::converts(name) => {
            receiver.clone()
        }
        _ if *receiver != Ty::Unknown && receiver.family() != Family::Unknown => {
            Ty::containing(family, element)
        }
        _ => Ty::Unknown,
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn collection(
        &mut self,
        mut method: Method,
        mut receiver: Receiver<'p>,
        site: CallSite<'p>,
    ) -> Value<'p> {
        let is_lazy = receiver.value.ty.family() == Family::Iterator;
        let target =
            site.first_argument().and_then(Expr::last_name).or_else(|| Some(&site.call?.types.first()?.name));
        if target.is_some_and(|class| details::converts_to_view(site.name, class)) {
            method.result = Family::Iterator;
        }
        match (method.effect, receiver.value.ty.clone()) {
            (Effect::Add | Effect::AddAll, _) => return self.add(method.effect, receiver, site),
            (Effect::Remove | Effect::Clear, _) => return self.remove(method, &receiver, site),
            (Effect::Map | Effect::FlatMap | Effect::Each, Ty::Filtered(source)) => {
                method = model::method_of(source.family(), site.name, site.arity()).unwrap_or(method);
                receiver = Value { ty: Ty::clone(&source), ..self.consume(&receiver.value, site) }.into();
            }
            _ if method.result == Family::Iterator => return self.view(method, &receiver.value, site),
            _ if is_lazy && method.result == Family::Collection && !details::is_strict(site.name) => {
                let mut values = self.arguments(site, Runs::Sometime);
                values.push(receiver.value);
                self.out.expose(&values, site.span);
                let mut inputs = all_via(&values, Via::Perhaps);
                inputs.extend(
                    all_via(&values, Via::Elements)
                        .into_iter()
                        .map(|input| Input { via: Via::Parts, ..input }),
                );
                return self.out.fresh(inputs, Ty::of(Family::Iterator), site.span);
            }
            _ if is_lazy => receiver.value = self.consume(&receiver.value, site),
            // A `Try` catches the failures of its function, and `get` throws the one that it has.
            (Effect::Map | Effect::FlatMap | Effect::Mix, Ty::Attempt(_)) => {
                return self.quietly(Quiet::Everything, |this| this.strict(method, &receiver, site));
            }
            (_, Ty::Attempt(_)) if details::is_get(site.name) => {
                let succeeded = receiver.expr.map(|attempt| (self.presence(attempt), true));
                if !succeeded.is_some_and(|it| self.out.builder.assumed.contains(&it)) {
                    self.out.may_fail(site.span, Quiet::Calls);
                }
            }
            _ => {}
        }
        self.strict(method, &receiver, site)
    }

    /// A method that has run its function when it returns.
    fn strict(&mut self, method: Method, receiver: &Receiver<'p>, site: CallSite<'p>) -> Value<'p> {
        let function = site.arguments().next_back();
        let lambda = function.filter(|function| self.scopes.code_of(function).is_some());
        match (method.effect, function) {
            (Effect::Each, Some(function)) if lambda.is_some() || details::takes_function(site.name) => {
                self.each(receiver, function, None, site);
                Value::empty(Ty::SCALAR)
            }
            (Effect::Map | Effect::FlatMap, Some(function)) => {
                let to = self.out.temporary();
                let via = if method.effect == Effect::Map { Via::Wrap(Step::Element) } else { Via::Copy };
                let made = self.each(receiver, function, Some((to, via)), site);
                let element = if method.effect == Effect::Map { made } else { made.element() };
                Value::new(to, shaped(&receiver.value.ty, site.name, method.result, element))
            }
            (Effect::Fold, Some(function)) if site.lists().len() > 1 => self.fold(receiver, function, site),
            _ => self.rearrange(method, receiver, lambda, site),
        }
    }

    /// A method whose result is made of the receiver's elements and of its arguments, of which `lambda` is run.
    fn rearrange(
        &mut self,
        method: Method,
        receiver: &Receiver<'p>,
        lambda: Option<&'p Expr>,
        site: CallSite<'p>,
    ) -> Value<'p> {
        let (mut inputs, mut values) = (Vec::new(), Vec::new());
        for argument in site.arguments() {
            match lambda.filter(|&lambda| std::ptr::eq(lambda, argument)) {
                Some(test) if method.effect == Effect::Keep => _ = self.each(receiver, test, None, site),
                Some(handler)
                    if details::recovers(site.name) && receiver.value.ty.family() == Family::Option =>
                {
                    let run =
                        |this: &mut Self| this.apply(handler, &Value::default(), vec![Value::default()]);
                    inputs.extend(self.when_empty(receiver, handler.span, run).via(Via::Vague));
                }
                Some(function) => {
                    let to = self.out.temporary();
                    self.each(receiver, function, Some((to, Via::Vague)), site);
                    inputs.push(Input { var: to, via: Via::Copy });
                }
                None if details::takes_default(site.name) => values.push(self.default(receiver, argument)),
                None => {
                    let value = self.operand(argument);
                    let takes_elements = method.effect == Effect::Keep || details::zips(site.name);
                    values.push(if takes_elements {
                        self.read_into(&receiver.value.ty, value, site)
                    } else {
                        value
                    });
                }
            }
        }
        let (own, element) = (&receiver.value.ty, receiver.value.ty.element());
        let shaped = |element| shaped(own, site.name, method.result, element);
        let last = values.last().map(|value| value.ty.clone()).unwrap_or_default();
        let (kept, others, ty) = match method.effect {
            _ if matches!(own, Ty::Map(_)) && details::looks_up(site.name) && site.lists().len() == 1 => {
                let found = element.part(1);
                (Via::Vague, Via::Vague, if method.effect == Effect::Pick { found } else { shaped(found) })
            }
            Effect::Keep => (Via::Copy, Via::Copy, shaped(element)),
            Effect::With if values.len() == 1 => {
                (Via::Copy, Via::Wrap(Step::Element), shaped(element.or(last)))
            }
            Effect::Pick if own.family() == Family::Option => {
                (Via::Unwrap(Step::Element), Via::Copy, element.or(last))
            }
            // Its pairs may be a map's, whose `apply` gives a value alone.
            Effect::Pick if matches!(element, Ty::Tuple(_)) => (Via::Vague, Via::Vague, Ty::Unknown),
            Effect::Pick => {
                // In `table(row)(column)` and `rows.head(column)`, a further list picks from the element.
                let further = site
                    .lists()
                    .len()
                    .saturating_sub(usize::from(site.name == APPLY || lambda.is_some() || values.len() > 1));
                (Via::Vague, Via::Vague, (0..further).fold(element, |ty, _| ty.element()))
            }
            _ => (Via::Vague, Via::Vague, shaped(Ty::Unknown)),
        };
        inputs.extend(receiver.value.via(kept).into_iter().chain(all_via(&values, others)));
        // An argument may bring other elements than the receiver's.
        let is_widened =
            ty.is_plain_data() && method.effect != Effect::Each && values.iter().any(|it| it.var.is_some());
        let ty = if is_widened { shaped(Ty::Unknown) } else { ty };
        if method.effect == Effect::Pick {
            self.out.flow(inputs, ty, site.span)
        } else {
            self.out.fresh(inputs, ty, site.span)
        }
    }

    /// An argument that is evaluated only if the receiver has no element.
    pub(super) fn default(&mut self, receiver: &Receiver<'p>, argument: &'p Expr) -> Value<'p> {
        self.when_empty(receiver, argument.span, |this| this.expr(argument))
    }

    /// Lowers the code at `span`, which runs only if the receiver has no element.
    fn when_empty(
        &mut self,
        receiver: &Receiver<'p>,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Value<'p>,
    ) -> Value<'p> {
        let absence = match receiver.expr {
            Some(option) if receiver.value.ty.family() == Family::Option => {
                Some((self.presence(option), false))
            }
            _ => None,
        };
        let present = self.out.builder.split(absence, span);
        if let Some(attempt) = receiver.expr {
            self.assume_failed(attempt, &receiver.value.ty);
        }
        let value = self.assuming(absence.into_iter().collect(), lower);
        self.out.builder.frontier.extend(present);
        value
    }

    /// The code that follows handles a failure of `attempt`, if that is a `Try` or may be made from one.
    ///
    /// ```scala
    /// scoreAndDestroy(b).toEither.getOrElse(b.value.fallback)
    /// ```
    pub(super) fn assume_failed(&mut self, attempt: &'p Expr, ty: &Ty<'p>) {
        let definition = self.scopes.var_named(attempt).and_then(|var| self.out.variables[var].definition);
        if matches!(ty, Ty::Attempt(_) | Ty::Unknown | Ty::Foreign) {
            self.out.emit(Op::Assume(Assumption::Failed(definition.unwrap_or(attempt).span)), attempt.span);
        }
    }

    /// `option.fold(default)(function)`
    pub(super) fn fold_option(&mut self, receiver: &Receiver<'p>, site: CallSite<'p>) -> Value<'p> {
        let (Some(default), Some(function)) = (site.first_argument(), site.arguments().next_back()) else {
            return Value::default();
        };
        let to = self.out.temporary();
        let ty = self.each(receiver, function, Some((to, Via::Copy)), site);
        let default = self.default(receiver, default);
        self.out.flow_into(to, default.via(Via::Copy), site.span);
        Value::new(to, ty.join(default.ty))
    }

    /// An iterator or a view, which runs its function when it is read.
    fn view(&mut self, method: Method, receiver: &Value<'p>, site: CallSite<'p>) -> Value<'p> {
        let values = self.arguments(site, Runs::Sometime);
        let mut inputs = all_via(&values, Via::Copy);
        if let Some(rest) = details::deferred_operand(site.name).and_then(|side| match side {
            Operand::Receiver => site.receiver(),
            Operand::Argument => site.first_argument(),
        }) {
            inputs.extend(self.holder_of(rest, site.span).via(Via::Perhaps));
        }
        if method.effect != Effect::Keep {
            for (function, closure) in
                site.arguments().zip(&values).filter(|(_, it)| matches!(it.ty, Ty::Function(_)))
            {
                inputs.extend(self.results_of(function, closure, Side::Driver));
            }
            inputs.extend(receiver.via(Via::Elements));
            return self.out.fresh(inputs, Ty::of(Family::Iterator), site.span);
        }
        inputs.extend(receiver.via(Via::Copy));
        let ty = match receiver.ty.family() {
            Family::Collection | Family::Option if details::defers_filter(site.name) => {
                Ty::Filtered(Rc::new(receiver.ty.clone()))
            }
            _ if matches!(receiver.ty, Ty::Filtered(_)) => receiver.ty.clone(),
            _ => Ty::containing(Family::Iterator, receiver.ty.element()),
        };
        self.out.fresh(inputs, ty, site.span)
    }

    /// A strict `collection` that takes the elements of a lazy one computes them at once.
    pub(super) fn read_into(
        &mut self,
        collection: &Ty<'p>,
        source: Value<'p>,
        site: CallSite<'p>,
    ) -> Value<'p> {
        if collection.family() == Family::Collection && source.ty.family() == Family::Iterator {
            self.consume(&source, site)
        } else {
            source
        }
    }

    /// Reads an iterator, and returns what its elements hold.
    fn consume(&mut self, iterator: &Value<'p>, site: CallSite<'p>) -> Value<'p> {
        if let Some(var) = iterator.var {
            self.out.run(vec![var], Job::Guessed, site.span);
        }
        self.out.flow(iterator.via(Via::Contents), iterator.ty.clone(), site.span)
    }
}
