//! Plans the release of a cache.
//!
//! There is no harmless fallback: work that runs after a new `unpersist` is computed again, perhaps from a source that
//! it overwrites. So any obstacle refuses the fix, and so does a plan that someone else may have cached.

use std::rc::Rc;
use std::sync::Arc;

use super::edit::OverwritePlan;
use super::plan::{Anchor, ReleasePlan, release_text};
use super::proof::{Ownership, Reason, UseSummary};
use super::{Mended, Planner, Refusal};
use crate::analysis::is_site;
use crate::finding::Fix;
use crate::ir::{NodeId, Op, Site, Ty, Var};
use crate::model::Family;
use crate::source::Span;
use crate::syntax::tree::{Binder, Expr, Kind, Verb};

const RELEASE: &str = "unpersist()";

/// Refuses at the first use that the proof does not model. That a descendant stays cached is no use.
fn check_obstacles(summary: &UseSummary) -> Result<(), Refusal> {
    let obstacle = summary.obstacles.iter().find(|obstacle| obstacle.reason != Reason::Cached);
    obstacle.map_or(Ok(()), |obstacle| Err(obstacle.into()))
}

impl<'p> Planner<'_, 'p> {
    /// Checks that the cache is this function's alone.
    fn check_own_plan(&self, site: &Site<'p>) -> Result<(), Refusal> {
        let reason = match site.cached.map(|it| it.family) {
            Some(Family::Graph) => "a Graph may share its parts with another",
            Some(Family::Rdd | Family::Dataset) if self.analyzer.is_new_plan(&self.analysed.graph, site) => {
                return Ok(());
            }
            Some(Family::Rdd | Family::Dataset) => {
                "nothing shows that its plan is new, so others may have cached it too"
            }
            _ => "nothing shows whether it is an RDD or a Dataset",
        };
        Err(Refusal::new(site.span, reason))
    }

    /// The local that has the cached value. It must have a type that has `unpersist`.
    fn cache_anchor(&self, subject: usize, var: Var) -> Result<Anchor<'p>, Refusal> {
        let anchor = self.anchor(subject, var, &[])?;
        let declared = self.proof().locals().get(anchor.local).declared_type();
        match declared.map(|ty| Ty::written(self.symbols, self.owner, ty).family()) {
            None | Some(Family::Rdd | Family::Dataset) => Ok(anchor),
            _ => Err(Refusal::new(anchor.declaration.span, "its variable's type may have no `unpersist`")),
        }
    }

    /// The `val` that the site is called on, or else the one that it defines.
    fn cached_val(&self, subject: usize) -> Result<Anchor<'p>, Refusal> {
        let (graph, site) = (&self.analysed.graph, &self.analysed.graph.sites[subject]);
        let unnamed = || Refusal::new(site.span, "no `val` of this function has it alone");
        let Op::Create { to } = graph.nodes[site.node].op else { return Err(unnamed()) };
        let is_receiver = site.name.is_some() && graph.declaration(to).is_some();
        let first_name = self.outcome(subject).names.first().filter(|(_, path)| path.is_empty());
        let var = if is_receiver { to } else { first_name.ok_or_else(unnamed)?.0 };
        let anchor = self.cache_anchor(subject, var)?;
        let value = self.proof().locals().get(anchor.local).initial_value();
        let is_it = is_receiver || value.is_some_and(|value| is_site(value, site, self.owner));
        if is_it && anchor.declaration.binder() == Some(Binder::Val) { Ok(anchor) } else { Err(unnamed()) }
    }

    pub(super) fn plan_cache(&self, subject: usize) -> Result<ReleasePlan<'p>, Refusal> {
        let (site, outcome) = (&self.analysed.graph.sites[subject], self.outcome(subject));
        self.check_own_plan(site)?;
        let anchor = self.cached_val(subject)?;
        let body = Rc::clone(&anchor.body);
        if !outcome.misuses.is_empty() {
            return Err(Refusal::new(site.span, "it has another finding, which comes first"));
        }
        let summary = self.proof().summary(&[site.span], None, body.span());
        self.afford(site.span, summary.size())?;
        check_obstacles(&summary)?;
        if summary.jobs.is_empty() {
            return Err(Refusal::new(site.span, "no job of this function is known to use it"));
        }

        let is_direct = |&node: &NodeId| self.is_direct(node, &anchor);
        let releases: Vec<_> =
            outcome.releases.keys().copied().filter(is_direct).map(|it| self.analysed.span(it)).collect();
        let uses =
            summary.mentions.iter().filter(|&&it| !releases.iter().any(|release| release.contains(it)));
        let mut used_until = uses.map(|mention| mention.end).fold(site.span.end, usize::max);
        if site.cached.is_some_and(|it| it.family == Family::Dataset) {
            self.check_unconditional(site, &releases, body.span())?;
            // A jump or a failure leaves the block at once. Any other path that gains a release has code after it.
            let nodes = &self.analysed.graph.nodes;
            if releases.is_empty()
                || outcome.skipped.iter().any(|&node| !matches!(nodes[node].op, Op::Jump(_)))
            {
                self.check_plan_is_built_once(site, &anchor)?;
                used_until = used_until.max(self.last_possible_reader(site, &anchor)?);
            }
        }
        // A release between two uses stays where it is, and a second one does no harm.
        let removals = releases.iter().filter_map(|&span| self.writer.removal(span));
        let removals: Vec<_> =
            removals.filter(|it| it.span().start >= used_until || it.precedes_jump()).collect();
        let call = match removals.last().and(releases.last()) {
            Some(&span) => self.writer.call_as_written(span, anchor.declaration)?,
            None => RELEASE.to_owned(),
        };

        // The `try` starts after the call, unless the call's statement goes on to use the cache.
        let index = body.index_at(site.span.start);
        let statement = body.statements[index];
        let is_last = |span: &Span| span.end <= site.span.end || !statement.span.contains(*span);
        let is_declaration = index == body.index_at(anchor.declaration.span.start);
        let start = index
            + usize::from(
                is_declaration || summary.jobs.iter().all(is_last) && statement.as_call().is_some(),
            );
        let last = releases.iter().map(|span| span.end).fold(used_until, usize::max);
        Ok(ReleasePlan {
            subjects: vec![subject],
            end: (body.index_at(last - 1) + 1).max(start),
            body,
            start,
            release: release_text(anchor.name, &[], Ownership::Own, &call).unwrap_or_default(),
            verb: Verb::Unpersist,
            fallback: None,
            removals,
            naming: None,
            is_of_handle: false,
            used_until,
        })
    }

    /// Releases the old value of a `var` after the assignment that ends `chain`.
    pub(super) fn overwrite_cache(
        &self,
        chain: Vec<&'p Expr>,
        var: Var,
        subjects: &[usize],
    ) -> Result<Mended, Refusal> {
        let assignment = chain[chain.len() - 1];
        let refuse = |reason| Err(Refusal::new(assignment.span, reason));
        let Kind::Assign { target, value } = &assignment.kind else {
            return refuse("this is no plain assignment");
        };
        let (proof, anchor) = (self.proof(), self.cache_anchor(subjects[0], var)?);
        let local = proof.locals().get(anchor.local);
        if proof.locals().named_by(target) != Some(anchor.local) {
            return refuse("this is no plain assignment");
        }
        // Each value that the variable ever has must be a new RDD, which no other name had when it was cached.
        let assigned = local.assignments.iter().map(|&span| match self.code.ancestors(span).last() {
            Some(Expr { kind: Kind::Assign { value, .. }, .. }) => Some(&**value),
            _ => None,
        });
        let mut sites = Vec::new();
        for value in assigned.chain([local.initial_value()]) {
            let is_it = |site: &&Site| {
                site.name.is_none() && value.is_some_and(|value| is_site(value, site, self.owner))
            };
            let Some(site) = self.analysed.graph.sites.iter().find(is_it) else {
                return refuse("its variable may have a value that this function did not cache");
            };
            self.check_own_plan(site)?;
            if site.cached.is_some_and(|it| it.family == Family::Dataset) {
                return refuse("the new Dataset may have the old one's plan, and would be released with it");
            }
            sites.push(site.span);
        }
        let mut summary = proof.summary(&sites, None, anchor.body.span());
        self.afford(assignment.span, summary.size())?;
        if proof.locals().captures(value).locals.iter().any(|&read| summary.is_held_by(read)) {
            return refuse("the new one may be built from the old one, and is not filled yet");
        }
        summary.obstacles.extend(proof.holder_across(&summary, anchor.local, &chain));
        check_obstacles(&summary)?;
        self.check_stops(assignment.span)?;
        let (path, owned, verb, call) = (Vec::new(), Ownership::Own, Verb::Unpersist, RELEASE.to_owned());
        let fix =
            self.writer.overwrite(&OverwritePlan { chain, target, path, owned, verb, call, noun: "rdd" })?;
        Ok(Mended { fix: Arc::new(Fix { unpersisted: 0, ..fix }), verb, fallback: None })
    }
}
