//! Whether a closure makes or releases a broadcast, and whether it can be a task.

use super::{MAX_CALLS, bound_arguments, static_callee};
use crate::ir::Var;
use crate::ir::resolve::{CallSite, Head, Resolver, Target};
use crate::ir::scopes::Binding;
use crate::model::caches::{self, Resource};
use crate::model::{self, Effect, Family, details, guesses};
use crate::semantic::{Owner, Symbols};
use crate::syntax::tree::{Call, Expr, Kind, Role, Verb};

fn is_release(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Call(call) if matches!(call.role, Role::Release(_)))
}

pub fn has_release(code: &Expr) -> bool {
    code.find(is_release).is_some()
}

/// It may make or destroy a broadcast, or call a function that makes one, so it needs a graph.
pub fn handles_broadcasts<'p>(resolver: Resolver<'_, 'p>, code: &'p Expr) -> bool {
    let (mut has_imports, follows_caches) = (false, resolver.callees.resource() == Resource::Cache);
    let handles = |expr: &'p Expr| match &expr.kind {
        Kind::Call(call)
            if follows_caches && call.receiver.is_some() && caches::acquires(&call.name, call.arity()) =>
        {
            true
        }
        Kind::Call(call) if call.role == Role::Broadcast => match &call.receiver {
            Some(receiver) => receiver.last_name() != Some(details::FUNCTIONS),
            None => has_imports || is_not_join_hint(resolver, expr),
        },
        Kind::Call(call) => {
            call.role == Role::Release(Verb::Destroy) || resolver.callees.is_factory(&call.name)
        }
        Kind::Name(name) => resolver.callees.is_factory(name),
        Kind::New(class) => class.parents.iter().any(|parent| resolver.callees.is_factory(&parent.name)),
        kind => {
            has_imports |= matches!(kind, Kind::Import(_));
            false
        }
    };
    code.find(handles).is_some()
}

/// A bare `broadcast(x)` is a context's or the project's.
fn is_not_join_hint<'p>(resolver: Resolver<'_, 'p>, expr: &'p Expr) -> bool {
    CallSite::of(expr, resolver.owner).is_some_and(|site| match resolver.head(site) {
        Head::Term(term) => {
            matches!(resolver.static_target(&term, site), Target::Acquire | Target::Methods(_))
        }
        _ => true,
    })
}

/// It does something that a task cannot, so whatever runs it is no RDD.
pub fn runs_on_driver<'p>(resolver: Resolver<'_, 'p>, lambda: &'p Expr) -> bool {
    let mut found = false;
    lambda.walk(&mut |expr| {
        found |= match &expr.kind {
            Kind::Return(_) => true,
            Kind::Call(call) if call.receiver.is_some() => {
                let effect =
                    model::method(Family::Unknown, &call.name, call.arity()).map(|method| method.effect);
                is_release(expr)
                    || matches!(effect, Some(Effect::Action | Effect::Aggregate | Effect::Register))
            }
            _ => false,
        };
        !found && !matches!(expr.kind, Kind::Def(_))
    });
    let is_driver_only = |&var: &Var| guesses::is_driver_only(resolver.variables[var].ty.family());
    found || resolver.captures(lambda).vars.iter().any(is_driver_only) || handles_broadcasts(resolver, lambda)
}

/// The variables outside `code` whose broadcasts it releases.
pub fn released_by<'p>(resolver: Resolver<'_, 'p>, code: &'p Expr) -> Vec<Var> {
    let follows_caches = resolver.callees.resource() == Resource::Cache;
    let var_of = |expr: &'p Expr| match resolver.scopes.get(expr, root_name(expr)?)? {
        Binding::Var(var) if follows_caches || !resolver.variables[var].ty.family().is_work() => Some(var),
        _ => None,
    };
    let is_handle = |expr: &'p Expr| {
        let ty = resolver.scopes.var_named(expr).map(|var| &resolver.variables[var].ty);
        let fits = |family| {
            if follows_caches {
                caches::is_cacheable(family) || family == Family::Unknown
            } else {
                family == Family::Broadcast
            }
        };
        ty.is_some_and(|ty| fits(ty.family()) || fits(ty.element().family()))
    };
    let search = Releases { symbols: resolver.symbols(), owner: resolver.owner, calls: MAX_CALLS };
    search.within(code, &is_handle).into_iter().filter_map(var_of).collect()
}

fn root_name(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        Kind::Name(name) => Some(name),
        Kind::Call(call) => Some(&call.name),
        _ => None,
    }
}

/// The name or the bare call at the start of `a.b(c).d`.
pub(super) fn root(mut expr: &Expr) -> &Expr {
    while let Some(Call { receiver: Some(receiver), .. }) = expr.as_call()
        && !matches!(receiver.kind, Kind::This)
    {
        expr = receiver;
    }
    expr.peeled()
}

#[derive(Clone, Copy)]
struct Releases<'s, 'p> {
    symbols: &'s Symbols<'p>,
    owner: Owner<'p>,
    /// How many more calls may be followed.
    calls: usize,
}

impl<'p> Releases<'_, 'p> {
    /// The names in `code` that it releases. A helper is searched only if it is given one that `is_handle`.
    fn within(self, code: &'p Expr, is_handle: &dyn Fn(&'p Expr) -> bool) -> Vec<&'p Expr> {
        let mut released = Vec::new();
        code.walk(&mut |expr| {
            let Kind::Call(call) = &expr.kind else { return true };
            let releases_each =
                details::takes_function(&call.name) && call.arguments().any(|it| has_release(&it.value));
            match &call.receiver {
                Some(receiver) if is_release(expr) || releases_each => {
                    released.push(root(receiver));
                    // `Seq(a, b).foreach(_.destroy())`
                    let listed = root(receiver).as_call().into_iter().flat_map(Call::arguments);
                    released.extend(listed.map(|argument| argument.value.peeled()));
                }
                _ if self.calls > 0 && call.arguments().any(|argument| is_handle(&argument.value)) => {
                    released.extend(self.through_helper(call));
                }
                _ => {}
            }
            true
        });
        released
    }

    /// The arguments of `call` that its callee releases.
    fn through_helper(self, call: &'p Call) -> Vec<&'p Expr> {
        let callee = static_callee(self.symbols, self.owner, call);
        let Some((owner, function)) = callee.and_then(|member| Some((member.owner, member.function()?)))
        else {
            return Vec::new();
        };
        let arguments = bound_arguments(owner, function, call);
        let is_parameter = |expr: &Expr| arguments.iter().any(|&(name, _)| expr.as_name() == Some(name));
        let inner = Releases { owner, calls: self.calls - 1, ..self };
        let released: Vec<_> =
            function.body.iter().flat_map(|body| inner.within(body, &is_parameter)).collect();
        let is_released = |name| released.iter().any(|expr| expr.as_name() == Some(name));
        arguments
            .iter()
            .filter(|&&(name, _)| is_released(name))
            .map(|(_, argument)| argument.peeled())
            .collect()
    }
}
