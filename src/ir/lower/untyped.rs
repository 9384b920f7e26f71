//! Calls on a receiver whose type is not known, which inference took for a collection's or an RDD's by their name.

use super::Lowering;
use super::calls::Receiver;
use super::functions::Runs;
use super::library::batches;
use crate::infer::{CallSite, Shape, Ty};
use crate::ir::builder::Quiet;
use crate::ir::inspect::{self, Side};
use crate::ir::variables::{Value, all_via, vars};
use crate::ir::{Job, Via};
use crate::model::{Effect, Family, Method, details, guesses};
use crate::syntax::tree::Expr;

impl<'p> Lowering<'_, 'p> {
    /// Its lambda runs on the driver, so it is lowered as a collection's.
    pub(super) fn guessed_local(
        &mut self,
        method: Method,
        receiver: Receiver<'p>,
        site: CallSite<'p>,
    ) -> Value<'p> {
        // An iterator or a future would run it later.
        if let Some(lambda) = site.arguments().find(|argument| argument.as_lambda().is_some())
            && method.effect != Effect::Each
        {
            let captured = self.holder_of(lambda, site.span);
            self.out.expose(&[captured], site.span);
        }
        self.collection(method, receiver, site)
    }

    pub(super) fn guessed_work(
        &mut self,
        method: Method,
        mut receiver: Receiver<'p>,
        site: CallSite<'p>,
    ) -> Value<'p> {
        receiver.value.ty = Ty::UNKNOWN;
        let values = self.operands(&receiver, site, batches(method, &receiver));
        let is_foreign = |value: &&Value| {
            !matches!(value.ty.shape, Shape::Function | Shape::Of(Family::Udf | Family::Column))
        };
        let foreign: Vec<_> = values[..values.len() - 1].iter().filter(is_foreign).cloned().collect();
        self.out.expose(&foreign, site.span);
        self.work(method, values, site)
    }

    /// A method that collections have, and that RDDs may have too.
    pub(super) fn guessed_either(
        &mut self,
        local: Method,
        distributed: Option<Method>,
        receiver: &Receiver<'p>,
        site: CallSite<'p>,
    ) -> Value<'p> {
        let mut values = match site.first_argument() {
            Some(default)
                if details::takes_default(site.name)
                    && site.arguments().count() == 1
                    && default.as_lambda().is_none() =>
            {
                vec![self.default(receiver, default)]
            }
            _ => self.arguments(site, Runs::Sometime),
        };
        let lambdas: Vec<_> = site.arguments().filter_map(|argument| self.scopes.code_of(argument)).collect();
        lambdas.iter().for_each(|lambda| self.may_run(lambda));
        let mut held = all_via(&values, Via::Perhaps);
        held.extend(receiver.value.via(Via::Vague));
        if distributed.is_none() {
            self.out.expose(&values, site.span);
        }
        values.push(receiver.value.clone());
        if distributed.is_some_and(|method| method.effect.is_action()) {
            let is_selection = site.lists().is_empty() && local.effect != Effect::Each;
            let quiet = if is_selection { Quiet::Everything } else { Quiet::Nothing };
            self.quietly(quiet, |this| this.out.run(vars(&values), Job::Guessed, site.span));
            if !lambdas.is_empty() && !lambdas.iter().any(|lambda| self.may_give_work(lambda)) {
                held = all_via(&values, Via::Contents);
            }
        }
        let ty = self.ty(site);
        if local.effect == Effect::Pick {
            self.out.flow(held, ty, site.span)
        } else {
            self.out.fresh(held, ty, site.span)
        }
    }

    /// `rdds.reduce(_ union _)` and `either.fold(…)(_.map(…))` return work; an RDD's own `reduce` does not.
    fn may_give_work(&self, lambda: &'p Expr) -> bool {
        let joins_work = |part: &Expr| part.as_call().is_some_and(|call| guesses::joins_work(&call.name));
        let returned = |side| inspect::trace(self.resolver(), lambda, side).returned.len();
        lambda.find(joins_work).is_some() || returned(Side::Driver) > returned(Side::Task)
    }
}
