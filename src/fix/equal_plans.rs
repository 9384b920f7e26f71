//! Spark finds a Dataset's cache by its plan, so code that builds an equal plan reads the cache without naming it.
//!
//! The proof cannot see such a use. These checks keep a new release away from wherever one may be. They only refuse.

use memchr::memmem;

use super::plan::Anchor;
use super::{Planner, Refusal};
use crate::analysis::may_hold_work;
use crate::ir::{Callee, Op, Plan, Site, Ty};
use crate::model::Family;
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind};

const MAY_SHARE: &str = "and Spark would take an equal plan for this one";

fn has_work(ty: &Ty) -> bool {
    match ty {
        Ty::Tuple(parts) => parts.iter().any(has_work),
        Ty::Function(_) => true,
        Ty::Of(family, element) => {
            family.is_work() || *family == Family::Iterator || element.as_deref().is_some_and(has_work)
        }
        Ty::Map(inner) | Ty::Attempt(inner) | Ty::Filtered(inner) => has_work(inner),
        _ => false,
    }
}

fn is_branch(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::If { .. } | Kind::Match { .. }) || expr.may_repeat()
}

impl<'p> Planner<'_, 'p> {
    /// Where the function's last job or call ends, of those that may build the plan again. A new release waits for it.
    pub(super) fn last_possible_reader(
        &self,
        site: &Site<'p>,
        anchor: &Anchor<'p>,
    ) -> Result<usize, Refusal> {
        let (graph, block) = (&self.analysed.graph, anchor.body.span());
        let declared = graph.function.and_then(|function| function.result.as_ref());
        let is_in_object = matches!(graph.result, Ty::Class(_))
            && declared.is_none_or(|ty| may_hold_work(self.symbols, self.owner, ty));
        if has_work(&graph.result) || is_in_object {
            return Err(Refusal::new(site.span, &format!("the function may return other work, {MAY_SHARE}")));
        }
        let readers = graph.nodes[site.node..].iter().filter(|node| match &node.op {
            Op::Invoke(invoke) => !(invoke.is_selection && matches!(invoke.callee, Callee::Unknown)),
            op => matches!(op, Op::Run(..)),
        });
        match readers.map(|node| node.span).max_by_key(|span| span.end) {
            Some(last) if last.end > block.end => {
                Err(Refusal::new(last, &format!("a job may run after its block, {MAY_SHARE}")))
            }
            last => Ok(last.map_or(0, |span| span.end)),
        }
    }

    /// Checks that nothing in sight builds the plan too: other code of the file, another call, or the next round.
    pub(super) fn check_plan_is_built_once(
        &self,
        site: &Site<'p>,
        anchor: &Anchor<'p>,
    ) -> Result<(), Refusal> {
        let (file, graph) = (self.owner.file, &self.analysed.graph);
        let count = |code: &str| memmem::find_iter(file.text().as_bytes(), code).take(3).count();
        let is_alone = match (site.cached.map(|it| it.plan), graph.factory_at(site)) {
            (Some(Plan::New(step)), _) => count(file.slice(step)) == 1,
            // The factory's name stands in its definition and in this call.
            (_, Some(Callee::Member(factory))) => {
                factory.modifiers().private && factory.signature().is_some_and(|it| count(&it.name) == 2)
            }
            _ => false,
        };
        if !is_alone {
            return Err(Refusal::new(
                site.span,
                &format!("other code may take the same last step, {MAY_SHARE}"),
            ));
        }
        let locals = self.proof().locals();
        let varies_in = |round: Span| {
            let captured = locals.captures(anchor.declaration).locals;
            captured.into_iter().any(|local| {
                local != anchor.local && round.contains(Span::at(locals.get(local).declared_at().start))
            })
        };
        match site.in_loop {
            Some(round) if !varies_in(round) => {
                Err(Refusal::new(site.span, "each round may cache an equal plan, which is one cache"))
            }
            _ => Ok(()),
        }
    }

    /// Checks that the `persist` and each of `releases` is under no condition, which may say whose cache it is. A
    /// release on the way to a `return` or a `throw` may stand in a branch.
    pub(super) fn check_unconditional(
        &self,
        site: &Site<'p>,
        releases: &[Span],
        block: Span,
    ) -> Result<(), Refusal> {
        let is_in_branch = |span: Span| {
            self.code
                .ancestors(span)
                .into_iter()
                .any(|outer| block.contains(outer.span) && outer.span != span && is_branch(outer))
        };
        let leaves = |span: &Span| self.writer.removal(*span).is_some_and(|it| it.precedes_jump());
        let mut calls = releases.iter().copied().filter(|span| !leaves(span)).chain([site.span]);
        calls.find(|&span| is_in_branch(span)).map_or(Ok(()), |span| {
            Err(Refusal::new(
                span,
                "it is cached or released under a condition, which may leave it to someone else",
            ))
        })
    }
}
