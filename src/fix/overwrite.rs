//! Decides how the broadcast that an assignment replaces is released.

use std::sync::Arc;

use super::edit::OverwritePlan;
use super::{Mended, Planner};
use crate::analysis::Owned;
use crate::index::mentions;
use crate::ir::{NodeId, Op, Step};
use crate::syntax::tree::{Kind, Verb};

impl Planner<'_, '_> {
    pub fn overwrite(&self, node: NodeId) -> Option<Mended> {
        let (graph, span) = (&self.analysed.graph, self.analysed.span(node));
        let mut chain = self.code.ancestors(span);
        chain.truncate(
            chain.iter().rposition(|expr| matches!(expr.kind, Kind::Assign { .. }) && expr.span == span)? + 1,
        );
        let (Op::Assign { to, .. }, Kind::Assign { target, value }) =
            (&graph.nodes[node].op, &chain.last().copied()?.kind)
        else {
            return None;
        };
        let subjects = self.landmarks().replaced_at.get(&node)?;
        self.afford(subjects.len())?;
        let outcomes = || subjects.iter().map(|&subject| &self.analysed.subjects[subject].outcome);
        if outcomes().any(|outcome| outcome.replaced[&node].destroyed) {
            return None;
        }
        let (path, owned, verb) = match graph.declaration(to.var).filter(|_| to.path.is_empty()) {
            Some((name, declaration)) => {
                let path = &outcomes().flat_map(|outcome| &outcome.names).find(|(var, _)| *var == to.var)?.1;
                let is_needed = outcomes()
                    .any(|outcome| outcome.replaced[&node].needed || outcome.outlived || outcome.unsure);
                (
                    path.to_vec(),
                    self.ownership().variable(name, declaration, path),
                    if is_needed { Verb::Unpersist } else { Verb::Destroy },
                )
            }
            // Anyone may have read a field, so nothing proves a `destroy`.
            None if self.may_be_destroyed(target.last_name()?) => return None,
            None if value.as_call().is_some_and(|call| call.name == "Some" || call.name == "Option") => {
                (vec![Step::Element], Owned::Always, Verb::Unpersist)
            }
            None => {
                graph.borrowed.iter().find(|(place, _)| place == to)?;
                (Vec::new(), Owned::OrNull, Verb::Unpersist)
            }
        };
        let plan = OverwritePlan { chain, target, path, owned, verb };
        Some(Mended { fix: Arc::new(self.writer.overwrite(&plan).ok()?), verb })
    }

    /// Another method destroys the field and leaves it there, so that to release it again would throw.
    fn may_be_destroyed(&self, field: &str) -> bool {
        let text = self.file.text();
        let rests = || mentions(text, field).map(|at| (at, &text[at + field.len()..]));
        let is_cleared = |at: usize| {
            let item = self.file.item_at(at).map(|item| self.file.items()[item].span);
            rests().any(|(later, rest)| {
                later > at && item.is_some_and(|item| later < item.end) && rest.trim_start().starts_with("= ")
            })
        };
        rests().any(|(at, rest)| {
            (rest.starts_with(".destroy") || rest.starts_with(".foreach(_.destroy")) && !is_cleared(at)
        })
    }
}
