//! Lowers `persist`, `cache` and what concerns them, when the resource that is followed is a cache.

use rustc_hash::FxHashSet;

use super::Lowering;
use super::calls::Receiver;
use super::functions::Runs;
use crate::ir::builder::Quiet;
use crate::ir::resolve::{CallSite, Target};
use crate::ir::variables::{Evaluation, Value};
use crate::ir::{AliasKind, Assumption, Body, Cached, Input, Op, Path, Plan, Site, SiteKind, Ty, Via};
use crate::model::Family;
use crate::model::caches::{self, Kinship, Resource};
use crate::model::control::{self, Test};
use crate::model::guesses::Setting;
use crate::source::Span;
use crate::syntax::tree::{Call, Expr, Kind, Verb};

/// What lowering remembers for the sake of caches.
#[derive(Default)]
pub struct CacheNotes {
    /// The calls whose result is a new RDD or plan.
    new_plans: FxHashSet<*const Expr>,
    /// The condition of each `if` that has a `persist` under it.
    guards: Vec<Span>,
    /// The fingerprints of the tests in those conditions.
    guard_tests: FxHashSet<String>,
}

impl CacheNotes {
    pub fn of(body: &Body) -> Self {
        let mut guards = Vec::new();
        for code in body.code() {
            code.walk(&mut |expr| {
                if let Kind::If { condition, .. } = &expr.kind
                    && expr.find(|part| part.as_call().is_some_and(is_acquire)).is_some()
                {
                    guards.push(condition.span);
                }
                true
            });
        }
        CacheNotes { guards, ..CacheNotes::default() }
    }
}

fn is_acquire(call: &Call) -> bool {
    call.receiver.is_some() && caches::acquires(&call.name, call.arity())
}

/// The calls of the chain that ends in `expr`, from the last to the first.
fn chain(expr: &Expr) -> impl Iterator<Item = &Call> {
    std::iter::successors(expr.as_call(), |call| call.receiver.as_ref()?.as_call())
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn follows_caches(&self) -> bool {
        self.callees.resource() == Resource::Cache
    }

    /// The value of the call, if it makes or releases a cache.
    pub(super) fn cache_call(
        &mut self,
        target: &Target<'p>,
        receiver: &Receiver<'p>,
        site: CallSite<'p>,
    ) -> Option<Value<'p>> {
        let (ty, family) = (&receiver.value.ty, receiver.value.ty.family());
        if let Some(sweep) = caches::sweep(site.name) {
            self.out.emit(Op::Sweep(sweep), site.span);
        }
        let is_sparks = caches::is_cacheable(family) || matches!(ty, Ty::Unknown | Ty::Foreign);
        if !is_sparks || matches!(target, Target::Configured) {
            return None;
        } else if caches::releases(site.name) {
            self.quietly(Quiet::Everything, |this| this.arguments(site, Runs::Sometime));
            receiver
                .value
                .var
                .into_iter()
                .for_each(|var| _ = self.out.emit(Op::Release(var, Verb::Unpersist), site.span));
            return Some(receiver.value.clone());
        } else if caches::only_names(site.name) && family != Family::Unknown {
            self.note_plan(Kinship::Same, site);
        }
        let family = match family {
            _ if !site.call.is_some_and(|call| call.name == site.name && is_acquire(call)) => return None,
            Family::Unknown => self.guess_cached(receiver, site)?,
            known => known,
        };
        Some(self.acquire_cache(receiver, family, site))
    }

    fn acquire_cache(&mut self, receiver: &Receiver<'p>, family: Family, site: CallSite<'p>) -> Value<'p> {
        self.quietly(Quiet::Everything, |this| this.arguments(site, Runs::Sometime));
        let ty = receiver.value.ty.clone().or(Ty::of(family));
        let var = receiver.value.var.unwrap_or_else(|| self.out.temporary());
        let variable = &mut self.out.variables[var];
        variable.ty = variable.ty.clone().or(Ty::of(family));

        let local =
            receiver.expr.and_then(|expr| self.scopes.var_named(expr)).map(|var| &self.out.variables[var]);
        let definition = local.filter(|it| it.evaluation == Evaluation::Strict).and_then(|it| it.definition);
        let made = definition.or(receiver.expr).map(Expr::peeled);
        let is_table =
            made.and_then(Expr::as_call).is_some_and(|it| caches::reads_a_table(&it.name, it.arity()));
        let plan = match made {
            _ if is_table => Plan::Table,
            Some(made) if self.cache_notes.new_plans.contains(&std::ptr::from_ref(made)) => Plan::New,
            _ if self.out.outlives(var) => Plan::Outer,
            _ => Plan::Unknown,
        };
        self.out.emit(Op::Cache(var), site.span);
        // The name that stands for a placeholder is not in the source.
        let name =
            receiver.expr.and_then(|expr| expr.as_name().filter(|_| self.owner.file.slice(expr.span) != "_"));
        let site = Site {
            aliases: vec![(Path::new(), AliasKind::Handle)],
            cached: Some(Cached { family, plan }),
            ..self.out.site(SiteKind::Call, var, name, site.span)
        };
        self.out.builder.graph.sites.push(site);
        Value::new(var, ty)
    }

    /// The family of a receiver of unknown type, if the call is likely Spark's. The family may stay unknown.
    fn guess_cached(&self, receiver: &Receiver<'p>, site: CallSite<'p>) -> Option<Family> {
        let has_level = site
            .first_argument()
            .map(|level| level.find(|part| part.last_name().is_some_and(caches::names_a_level)).is_some());
        let expr = receiver.expr?;
        let told = |call: &Call| caches::family_told_by(&call.name, call.arity());
        // The last call of a chain may turn one family into another, so its result counts.
        let gave = expr.as_call().and_then(|call| {
            let result = crate::model::method(told(call)?, &call.name, call.arity())?.result;
            caches::is_cacheable(result).then_some(result)
        });
        let family = gave.or_else(|| self.family_by_uses(expr, site));
        let is_plausible = receiver.value.ty == Ty::Unknown && self.resolver().setting() == Setting::Spark;
        match (has_level, family) {
            (Some(false), None) => None,
            (_, Some(family)) if receiver.value.ty == Ty::Unknown => Some(family),
            _ if !is_plausible || self.callees.symbols().defines_method(site.name) && has_level.is_none() => {
                None
            }
            _ => Some(Family::Unknown),
        }
    }

    /// The family that the methods show which are called on the receiver, or on the `val` that the call defines.
    fn family_by_uses(&self, receiver: &'p Expr, site: CallSite<'p>) -> Option<Family> {
        let file = self.owner.file;
        let member = file.statements(file.item_at(site.span.start)?);
        let (mut names, mut found) = (Vec::from_iter(receiver.as_name()), None);
        for statement in member {
            statement.walk(&mut |expr| {
                match &expr.kind {
                    Kind::Let(binding)
                        if binding.value.as_ref().is_some_and(|it| std::ptr::eq(it.peeled(), site.expr)) =>
                    {
                        names.extend(binding.pattern.name());
                    }
                    Kind::Call(call)
                        if call
                            .receiver
                            .as_ref()
                            .and_then(Expr::as_name)
                            .is_some_and(|it| names.contains(&it)) =>
                    {
                        found = caches::family_told_by(&call.name, call.arity()).or(found);
                    }
                    _ => {}
                }
                found.is_none()
            });
        }
        found
    }

    fn note_plan(&mut self, kinship: Kinship, site: CallSite<'p>) {
        let is_new = |expr: &Expr| self.cache_notes.new_plans.contains(&std::ptr::from_ref(expr.peeled()));
        if kinship == Kinship::New
            || (caches::keeps_novelty(site.name) && site.receiver().is_some_and(is_new))
        {
            self.cache_notes.new_plans.insert(site.expr);
        }
    }

    /// How lazy work holds a cache of its receiver, where `inherited` is how it holds a broadcast.
    pub(super) fn descent(
        &mut self,
        receiver: &Value<'p>,
        inherited: Via<'p>,
        site: CallSite<'p>,
    ) -> Vec<Input<'p>> {
        let family = receiver.ty.family();
        let kinship = caches::kinship(family, site.name, site.arity());
        self.note_plan(kinship, site);
        let built = if inherited == Via::Build(AliasKind::Shuffled) {
            inherited
        } else {
            Via::Build(AliasKind::Lineage)
        };
        let ways = match kinship {
            Kinship::Same => vec![Via::Copy],
            Kinship::Perhaps => vec![built, Via::Itself(AliasKind::Inside)],
            Kinship::New | Kinship::Other => vec![built],
        };
        ways.into_iter().filter_map(|via| receiver.via(via)).collect()
    }

    /// What a test of a storage level shows when it holds, and when it does not.
    pub(super) fn level_guard(&self, call: &'p Call) -> Option<(Vec<Assumption<'p>>, Vec<Assumption<'p>>)> {
        let uncached = |level: &'p Expr| {
            let getter = level.as_call().filter(|it| caches::gives_level(&it.name))?;
            Some(vec![Assumption::Absent(self.resolver().place(getter.receiver.as_ref()?)?)])
        };
        let left = call.receiver.as_ref()?;
        if caches::tests_level(&call.name) {
            return Some((Vec::new(), uncached(left)?));
        }
        let (test, right) = (control::test(&call.name, call.arity())?, call.first_argument()?);
        let (absent, other) =
            uncached(left).map(|it| (it, right)).or_else(|| Some((uncached(right)?, left)))?;
        match (test, other.last_name() == Some(caches::NO_LEVEL)) {
            (Test::Same, true) | (Test::Different, false) => Some((absent, Vec::new())),
            (Test::Same, false) | (Test::Different, true) => Some((Vec::new(), absent)),
            _ => None,
        }
    }

    /// The fingerprint of a test that guards a `persist`, here or earlier. Whoever writes it again around the release
    /// means it to give the same answer, though it may call a method.
    pub(super) fn cache_guard(&mut self, test: &'p Expr) -> Option<String> {
        if self.cache_notes.guards.is_empty() || chain(test).any(|call| self.level_guard(call).is_some()) {
            return None;
        }
        let (print, notes) = (self.resolver().fingerprint(test), &mut self.cache_notes);
        if notes.guards.iter().any(|guard| guard.contains(test.span)) {
            notes.guard_tests.insert(print.clone());
        }
        notes.guard_tests.contains(&print).then_some(print)
    }
}
