//! Decides which releases share a `finally`.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::introduce::Pool;
use super::names::Placement;
use super::{Unwritable, Writer};
use crate::finding::Fix;
use crate::fix::plan::ReleasePlan;
use crate::source::Span;
use crate::syntax::tree::{Binder, Kind};

/// So many broadcasts share one `finally`.
const MAX_SIBLINGS: usize = 32;
/// So many `try`s may stand inside each other. Past that, one `finally` releases a buffer of the broadcasts.
const MAX_NESTING: usize = 3;

type Written = Result<Arc<Fix>, Unwritable>;

impl<'p> Writer<'_, 'p> {
    /// The fix of each of `plans`, which are in the order of the source. Plans that share a `finally` share a fix.
    pub fn releases(&self, plans: &[ReleasePlan<'p>]) -> Vec<Written> {
        let mut groups: Vec<Range<usize>> = Vec::new();
        let runs = plans.chunk_by(|first, second| self.are_siblings(first, second));
        for siblings in runs.flat_map(|run| run.chunks(MAX_SIBLINGS)) {
            let start = groups.last().map_or(0, |group| group.end);
            groups.push(start..start + siblings.len());
        }
        let mut fixes: Vec<Option<Written>> = vec![None; plans.len()];
        let last_needed = |plan: &ReleasePlan| plan.body.statements[plan.end.max(1) - 1].span.end;
        self.pool_chains(plans, &groups, &plans.iter().map(last_needed).collect::<Vec<_>>(), &mut fixes);
        groups.retain(|group| fixes[group.start].is_none());
        for group in &groups {
            let together = self.wrap(&plans[group.clone()], None).map(Arc::new);
            for index in group.clone() {
                fixes[index] = Some(match together {
                    Err(_) if group.len() > 1 => self.wrap(&plans[index..=index], None).map(Arc::new),
                    _ => together.clone(),
                });
            }
        }
        // A `try` may also have grown over the next broadcast, for the sake of a name.
        let end = |fix: &Option<Written>| Some(fix.as_ref()?.as_ref().ok()?.edits.last()?.span.end);
        let ends: Vec<_> = fixes.iter().map(|fix| end(fix).unwrap_or(0)).collect();
        self.pool_chains(plans, &groups, &ends, &mut fixes);
        fixes.into_iter().flatten().collect()
    }

    /// They stand in one block, with nothing between them that can throw or release.
    fn are_siblings(&self, first: &ReleasePlan, second: &ReleasePlan) -> bool {
        if !are_in_order(first, second) {
            return false;
        }
        let between = Span::new(made_until(first), made_until(second));
        self.code.first_risk(between).is_none()
            && first.removals.iter().all(|removal| removal.span().start >= between.end)
    }

    /// Gives one fix to each long run of `groups` whose `try`s would nest. The `try` of each plan has its end in `ends`.
    fn pool_chains(
        &self,
        plans: &[ReleasePlan<'p>],
        groups: &[Range<usize>],
        ends: &[usize],
        fixes: &mut [Option<Written>],
    ) {
        let nests = |outer: &Range<usize>, inner: &Range<usize>| {
            outer.end == inner.start
                && are_in_order(&plans[outer.end - 1], &plans[inner.start])
                && ends[outer.clone()].iter().any(|&end| end > made_until(&plans[inner.start]))
        };
        for chain in groups.chunk_by(nests).filter(|chain| chain.len() > MAX_NESTING) {
            let (start, end) = (chain[0].start, chain[chain.len() - 1].end);
            for first in (start..end).step_by(MAX_SIBLINGS) {
                let pooled = first..end.min(first + MAX_SIBLINGS);
                let pool = self.pool(&plans[pooled.clone()]);
                if let Some(Ok(fix)) = pool.map(|pool| self.wrap(&plans[pooled.clone()], Some(pool))) {
                    fixes[pooled].fill(Some(Ok(Arc::new(fix))));
                }
            }
        }
    }

    /// The buffer for `plans`, if each is the same release of a `val` that its own statement defines.
    fn pool(&self, plans: &[ReleasePlan<'p>]) -> Option<Pool<'p>> {
        let (mut members, mut calls) = (Vec::new(), Vec::new());
        for plan in plans {
            let statement = plan.body.statements[plan.start - 1];
            let Kind::Let(binding) = &statement.kind else { return None };
            let name = binding.pattern.name()?;
            let call = plan.release.strip_prefix(name)?.strip_prefix('.')?;
            if binding.binder != Binder::Val || !plan.is_of_handle || !call.starts_with(plan.verb.name()) {
                return None;
            }
            members.push((name, self.rest_of_line(statement.span.end)?));
            calls.push(call);
        }
        let (body, start) = (&plans[0].body, plans[0].start);
        let candidates = ["broadcasts", "madeBroadcasts", "moreBroadcasts"].map(str::to_owned);
        let (name, placement) = self.new_name(body, start - 1, &candidates).ok()?;
        if placement != Placement::InBlock || calls.iter().any(|call| *call != calls[0]) {
            return None;
        }
        let is_imported = self.file.imports().any(|it| it == "import org.apache.spark.broadcast.Broadcast");
        let root = |name: &str, nested: &'static str| {
            let is_hidden = self.file.says(nested)
                || !self.file.items_defining(name).is_empty()
                || self.is_declared_in_item(name, body.span())
                || self.mentions(body).of_name(name).is_some();
            if is_hidden { format!("_root_.{name}") } else { name.to_owned() }
        };
        let package =
            if is_imported { String::new() } else { root("org", ".org") + ".apache.spark.broadcast." };
        let buffer = format!("{}.collection.mutable.Buffer[{package}Broadcast[_]]", root("scala", ".scala"));
        Some(Pool {
            definition: format!("val {name} = {buffer}({})", members.remove(0).0),
            release: format!("{name}.foreach(_.{})", calls[0]),
            name,
            members,
        })
    }
}

/// Where the statement ends after which the plan's `try` starts.
fn made_until(plan: &ReleasePlan) -> usize {
    plan.body.statements[plan.start - 1].span.end
}

fn are_in_order(first: &ReleasePlan, second: &ReleasePlan) -> bool {
    Rc::ptr_eq(&first.body, &second.body)
        && first.naming.is_none()
        && second.naming.is_none()
        && first.start <= second.start
}
