//! Constant flags that turn caching off, in the function itself or in a helper that it calls.

use super::Lowering;
use super::caches::is_acquire;
use super::conditions::test_of;
use super::invoke::Application;
use crate::model::control::Test;
use crate::syntax::tree::{Expr, Kind};
use crate::syntax::with_stack;

/// The value of `condition`, where `flag` gives the values of some names.
fn truth(condition: &Expr, flag: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
    let condition = condition.peeled();
    let Some((call, (test, left))) = condition.as_call().and_then(|call| Some((call, test_of(call)?))) else {
        return flag(condition.as_name()?);
    };
    let has_side =
        |value| [Some(left), call.first_argument()].iter().flatten().any(|it| truth(it, flag) == Some(value));
    with_stack(|| match test {
        Test::Not => truth(left, flag).map(|value| !value),
        Test::And => has_side(false).then_some(false),
        Test::Or => has_side(true).then_some(true),
        _ => None,
    })
}

/// `code` has a `persist` outside the branches that `flag` rules out.
fn may_cache(code: &Expr, flag: &dyn Fn(&str) -> Option<bool>) -> bool {
    let mut found = false;
    code.walk(&mut |expr| {
        if let Kind::If { condition, then, otherwise } = &expr.kind
            && let Some(value) = truth(condition, flag)
        {
            let taken = if value { Some(then) } else { otherwise.as_ref() };
            found |= taken.is_some_and(|branch| with_stack(|| may_cache(branch, flag)));
            return false;
        }
        found |= expr.as_call().is_some_and(is_acquire);
        !found
    });
    found
}

impl<'p> Lowering<'_, 'p> {
    /// The value of a Boolean literal. For caches, that of a `val` which is given one counts too.
    pub(super) fn constant_flag(&self, expr: &'p Expr) -> Option<bool> {
        if self.follows_caches() { self.resolver().flag(expr) } else { expr.as_flag() }
    }

    /// The callee caches only under a parameter, and this call gives that the value which says no.
    ///
    /// ```scala
    /// def orders(keep: Boolean) = if (keep) load().persist() else load()
    /// orders(keep = false).count()
    /// ```
    pub(super) fn turns_caching_off(&self, application: &Application<'p>) -> bool {
        let function = application.callee.function().filter(|_| self.follows_caches());
        let (Some(body), Some(signature)) = (function.and_then(|it| it.body.as_ref()), application.signature)
        else {
            return false;
        };
        let flag = |name: &str| {
            let index = signature.parameters.iter().position(|it| it.name() == name)?;
            match application.passed.iter().find(|it| signature.parameter(it.position) == Some(index)) {
                Some(argument) => argument.flag,
                None => signature.parameters[index].default.as_ref()?.as_flag(),
            }
        };
        may_cache(body, &|_| None) && !may_cache(body, &flag)
    }
}
