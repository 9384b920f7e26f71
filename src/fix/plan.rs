//! What one `finally` must do for one broadcast: which name it releases, with which verb, and over which statements.

use std::rc::Rc;

use super::Planner;
use super::edit::{Naming, Removal};
use super::locate::Body;
use crate::analysis::{Outcome, Owned, Verdict};
use crate::ir::{Jump, Op, Step, Var};
use crate::source::Span;
use crate::syntax::tree::{Binder, Expr, Kind, Verb};

pub struct ReleasePlan<'p> {
    /// More than one if a `var` or a collection has several, or one statement releases several.
    pub subjects: Vec<usize>,
    pub body: Rc<Body<'p>>,
    /// The `try` covers the statements from `start` up to, and not including, `end`.
    pub start: usize,
    pub end: usize,
    /// The statement for the `finally`.
    pub release: String,
    pub verb: Verb,
    /// The releases that move into it.
    pub removals: Vec<Removal<'p>>,
    pub naming: Option<Naming>,
    /// Where the last use ends.
    pub used_until: usize,
}

/// The variable that the `finally` names.
pub struct Anchor<'p> {
    pub var: Var,
    pub name: &'p str,
    pub declaration: &'p Expr,
    pub path: Vec<Step<'p>>,
    pub body: Rc<Body<'p>>,
}

/// `name.destroy()`, for a handle that may be null or in a container.
pub fn release_text(name: &str, path: &[Step], owned: Owned, call: &str) -> Option<String> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'));
    let name = if is_plain && !matches!(name, "type" | "val" | "object" | "class") {
        name.to_owned()
    } else {
        format!("`{name}`")
    };
    match (path, owned) {
        ([], Owned::Always) => Some(format!("{name}.{call}")),
        ([], Owned::OrNull) => Some(format!("if ({name} != null) {name}.{call}")),
        ([Step::Element], Owned::Always) => Some(format!("{name}.foreach(_.{call})")),
        ([Step::Index(index)], Owned::Always) => Some(format!("{name}._{}.{call}", index + 1)),
        _ => None,
    }
}

impl<'p> Planner<'_, 'p> {
    pub(super) fn outcome(&self, subject: usize) -> &Outcome<'p> {
        &self.analysed.subjects[subject].outcome
    }

    pub(super) fn plan(&self, subject: usize) -> Option<ReleasePlan<'p>> {
        let outcome = self.outcome(subject);
        if outcome.names.is_empty() {
            return self.plan_unnamed(subject);
        }
        let anchors: Vec<_> =
            outcome.names.iter().filter_map(|(var, path)| self.anchor(*var, path)).collect();
        let spans = || outcome.releases.keys().map(|&node| self.analysed.span(node)).chain(outcome.reach);
        // A name whose block has every use and release can give a `destroy`. Any other can still be unpersisted.
        let (wide, narrow): (Vec<_>, Vec<_>) =
            anchors.iter().partition(|anchor| spans().all(|span| anchor.body.span().contains(span)));
        wide.into_iter().chain(narrow).find_map(|anchor| {
            let is_only_unpersisted =
                outcome.releases.len() == 1 && outcome.strongest_verb() == Some(Verb::Unpersist);
            is_only_unpersisted
                .then(|| self.plan_by(subject, anchor, true))
                .flatten()
                .or_else(|| self.plan_by(subject, anchor, false))
        })
    }

    fn anchor(&self, var: Var, path: &[Step<'p>]) -> Option<Anchor<'p>> {
        let (name, declaration) = self.analysed.graph.declaration(var)?;
        let mut chain = self.code.ancestors(declaration.span);
        chain.truncate(chain.iter().position(|&expr| std::ptr::eq(expr, declaration))? + 1);
        // A `finally` would force a lazy value that nothing else did.
        let is_lazy = matches!(&declaration.kind, Kind::Let(binding) if binding.binder == Binder::Lazy);
        Some(Anchor {
            var,
            name,
            declaration,
            path: path.to_vec(),
            body: self.code.body_of(&chain).filter(|_| !is_lazy)?,
        })
    }

    fn plan_unnamed(&self, subject: usize) -> Option<ReleasePlan<'p>> {
        let outcome = self.outcome(subject);
        let (body, start, naming) = self
            .writer
            .name_call(&self.analysed.graph.sites[subject])
            .ok()
            .filter(|_| outcome.releases.is_empty())?;
        let verb = if self.is_provable(&[subject], &body, start) { Verb::Destroy } else { Verb::Unpersist };
        let release = format!("{}.{}()", naming.name, verb.name());
        let end = self.end_of(&[subject], &body, true).max(start + 1);
        let used_until = body.statements[end - 1].span.end;
        Some(ReleasePlan {
            subjects: vec![subject],
            body,
            start,
            end,
            release,
            verb,
            removals: Vec::new(),
            naming: Some(naming),
            used_until,
        })
    }

    /// Nothing can hold these broadcasts outside the statements of `body` from `first` on.
    pub(super) fn is_provable(&self, subjects: &[usize], body: &Body, first: usize) -> bool {
        let scope = Span::new(body.statements[first].span.start, body.span().end);
        subjects
            .iter()
            .map(|&subject| self.outcome(subject))
            .all(|outcome| outcome.is_contained() && outcome.reach.is_none_or(|reach| scope.contains(reach)))
    }

    /// The end of the statements that have the broadcasts' creation and, if asked, their uses.
    fn end_of(&self, subjects: &[usize], body: &Body, with_uses: bool) -> usize {
        let ends = subjects.iter().flat_map(|&subject| {
            [Some(self.analysed.graph.sites[subject].span), self.outcome(subject).reach.filter(|_| with_uses)]
        });
        ends.flatten().map(|span| body.index_at(span.end.saturating_sub(1)) + 1).max().unwrap_or(0)
    }

    /// An `unpersist` through a helper or a collection may move into the `finally`, or stay where it is.
    fn plan_by(&self, subject: usize, anchor: &Anchor<'p>, moves_unpersist: bool) -> Option<ReleasePlan<'p>> {
        let (body, landmarks) = (&anchor.body, self.landmarks());
        let shares_path = |&other: &usize| {
            self.outcome(other)
                .names
                .iter()
                .any(|(var, path)| *var == anchor.var && path[..] == anchor.path[..])
        };
        let mut subjects: Vec<_> =
            landmarks.held_in.get(&anchor.var)?.iter().copied().filter(shares_path).collect();
        self.afford(subjects.len())?;
        let releases = self.releases_in(&subjects, body);
        // One statement may release several, as `Seq(a, b).foreach(_.destroy())` does. They move together.
        let indirect: Vec<_> = releases
            .iter()
            .filter(|&&(node, verb)| {
                (verb == Verb::Destroy || moves_unpersist)
                    && !self.is_direct(node, anchor)
                    && !self.follows_assignment(node, anchor)
            })
            .collect();
        subjects.extend(indirect.iter().flat_map(|(node, _)| &landmarks.released_at[node]));
        subjects.sort_unstable();
        subjects.dedup();
        let is_fixable = |&other: &usize| {
            let (subject, outcome) = (&self.analysed.subjects[other], self.outcome(other));
            subject.site.is_some()
                && subject.verdict != Verdict::Overwritten
                && outcome.misuses.is_empty()
                && !outcome.unsure
        };
        if !subjects.iter().all(is_fixable) || !subjects.contains(&subject) {
            return None;
        }
        if !subjects.iter().all(|&other| body.span().contains(self.analysed.graph.sites[other].span)) {
            return None;
        }
        let declared = body.index_at(anchor.declaration.span.start);
        let first_site = subjects.iter().map(|&other| self.analysed.graph.sites[other].span).min()?;
        let mut start = body.index_at(first_site.start).max(declared + 1);
        let (release, verb, removals) = match indirect[..] {
            [] => self.direct_release(&subjects, &releases, anchor, declared)?,
            [&(node, verb), ..] => {
                let removal = self.moved_statement(node, body, &subjects, &mut start)?;
                let is_only = self.releases_in(&subjects, body).iter().all(|&(other, verb)| {
                    verb == Verb::Unpersist || removal.span().contains(self.analysed.span(other))
                });
                (self.source.slice(removal.span()).to_owned(), verb, is_only.then(|| vec![removal])?)
            }
        };
        self.finish(
            ReleasePlan {
                subjects,
                body: Rc::clone(body),
                start,
                end: start,
                release,
                verb,
                removals,
                naming: None,
                used_until: 0,
            },
            declared,
        )
    }

    /// Sets the end of the claim, and checks that the `finally` is safe and mends every leak.
    fn finish(&self, mut plan: ReleasePlan<'p>, declared: usize) -> Option<ReleasePlan<'p>> {
        let (body, nodes) = (Rc::clone(&plan.body), &self.analysed.graph.nodes);
        let outcomes = || plan.subjects.iter().map(|&subject| self.outcome(subject));
        let skips = || outcomes().flat_map(|outcome| &outcome.skipped).map(|&node| &nodes[node]);
        // Past a moved release, only a path that skipped it and went on can still need the broadcast.
        let goes_on = plan.removals.is_empty()
            || skips().any(|node| !matches!(node.op, Op::Jump(Jump::Return | Jump::Throw)));
        if plan.verb == Verb::Destroy && !plan.removals.is_empty() {
            let scope = Span::new(body.statements[declared].span.start, body.span().end);
            let is_held = |outcome: &Outcome| {
                let reaches_out = goes_on
                    && outcome.reach.is_some_and(|reach| {
                        reach.end > scope.end || (reach.start < scope.start && plan.subjects.len() == 1)
                    });
                outcome.escape.is_some() || outcome.handed_on || outcome.skipped_exposed || reaches_out
            };
            if outcomes().any(is_held) {
                return None;
            }
        }
        let removed = plan.removals.iter().map(|removal| body.index_at(removal.span().start) + 1);
        let end = removed
            .chain([
                plan.start,
                self.end_of(
                    &plan.subjects,
                    &body,
                    goes_on && (plan.verb == Verb::Destroy || plan.removals.is_empty()),
                ),
            ])
            .max()?;
        let from = body.statements[plan.start - 1].span.end;
        let is_exit = |node: &&crate::ir::Node| matches!(node.op, Op::Jump(_));
        let mut exits = skips()
            .filter(is_exit)
            .chain(outcomes().filter_map(|outcome| outcome.failure).map(|node| &nodes[node]));
        if exits.any(|node| node.span.end <= from) {
            return None;
        }
        let used_until =
            outcomes().filter_map(|outcome| outcome.reach).map(|reach| reach.end).max().unwrap_or(0);
        (plan.end, plan.used_until) = (end, used_until);
        Some(plan)
    }
}
