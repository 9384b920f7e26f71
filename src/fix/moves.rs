//! Decides which of the author's releases move into the `finally`, and so which verb it has.

use super::Planner;
use super::edit::Removal;
use super::locate::Body;
use super::plan::{Anchor, release_text};
use crate::analysis::Owned;
use crate::ir::NodeId;
use crate::syntax::tree::{Binder, Expr, Kind, Role, Verb};

impl<'p> Planner<'_, 'p> {
    pub(super) fn releases_in(&self, subjects: &[usize], body: &Body) -> Vec<(NodeId, Verb)> {
        let all = subjects.iter().flat_map(|&subject| &self.outcome(subject).releases);
        let mut releases: Vec<_> = all
            .map(|(&node, &verb)| (node, verb))
            .filter(|&(node, _)| body.span().contains(self.analysed.span(node)))
            .collect();
        releases.sort_unstable();
        releases.dedup();
        releases
    }

    /// The release names the anchor itself: `b.destroy()`, or `b.foreach(_.destroy())` for an option.
    pub(super) fn is_direct(&self, node: NodeId, anchor: &Anchor<'p>) -> bool {
        anchor.path.is_empty()
            && self
                .code
                .ancestors(self.analysed.span(node))
                .last()
                .and_then(|expr| expr.as_call())
                .is_some_and(|call| {
                    matches!(call.role, Role::Release(_))
                        && call.receiver.as_ref().and_then(Expr::as_name) == Some(anchor.name)
                })
    }

    /// `val old = b; b = …; old.destroy()` releases what the anchor no longer holds.
    pub(super) fn follows_assignment(&self, node: NodeId, anchor: &Anchor<'p>) -> bool {
        let span = self.analysed.span(node);
        let assignments = self.ownership().assignments(anchor.name, anchor.declaration);
        let previous =
            assignments[..assignments.partition_point(|assignment| assignment.span.end <= span.start)].last();
        let replaces = |assignment: &&Expr| {
            let chain = self.code.ancestors(assignment.span);
            let block = chain.iter().rev().find(|expr| matches!(expr.kind, Kind::Block(_)));
            let released = self
                .code
                .ancestors(span)
                .last()
                .and_then(|expr| expr.as_call()?.receiver.as_ref()?.as_name());
            block.is_some_and(|block| block.span.contains(span))
                && released.is_some_and(|name| name != anchor.name)
        };
        previous.is_some_and(replaces)
    }

    pub(super) fn direct_release(
        &self,
        subjects: &[usize],
        releases: &[(NodeId, Verb)],
        anchor: &Anchor<'p>,
        declared: usize,
    ) -> Option<(String, Verb, Vec<Removal<'p>>)> {
        let owned = self.ownership().variable(anchor.name, anchor.declaration, &anchor.path);
        let direct: Vec<_> =
            releases.iter().filter(|&&(node, _)| self.is_direct(node, anchor)).copied().collect();
        let is_released_elsewhere = subjects
            .iter()
            .flat_map(|&subject| self.outcome(subject).releases.keys())
            .any(|node| !releases.iter().any(|(inside, _)| inside == node));
        let has_unpersist = releases.iter().any(|&(_, verb)| verb == Verb::Unpersist);
        let verb = match direct.iter().map(|&(_, verb)| verb).max() {
            Some(verb) => verb,
            None if !has_unpersist
                && !is_released_elsewhere
                && self.is_provable(subjects, &anchor.body, declared) =>
            {
                Verb::Destroy
            }
            None => Verb::Unpersist,
        };
        // A variable that is assigned after its release holds a released broadcast in between.
        let is_refreshed = |node: NodeId| {
            let span = self.analysed.span(node);
            let loops = self
                .code
                .ancestors(span)
                .into_iter()
                .filter(|expr| matches!(expr.kind, Kind::While { .. } | Kind::Lambda(_)));
            let from = loops
                .map(|expr| expr.span.start)
                .find(|&start| start > anchor.declaration.span.start)
                .unwrap_or(span.start);
            let is_var = self.analysed.graph.usages[&anchor.var].mutable;
            is_var
                && self.ownership().assignments(anchor.name, anchor.declaration).iter().any(|assignment| {
                    assignment.span.start > from && assignment.span.start < anchor.body.span().end
                })
        };
        if direct.iter().any(|&(node, verb)| verb == Verb::Destroy && is_refreshed(node)) {
            return None;
        }
        let last_use = subjects
            .iter()
            .filter_map(|&subject| self.outcome(subject).reach)
            .map(|reach| reach.end)
            .max()
            .unwrap_or(0);
        let last = direct.iter().rfind(|&&(_, other)| other == verb).map(|&(node, _)| node);
        let mut removals = Vec::new();
        for &(node, _) in direct.iter().filter(|&&(node, other)| other == verb && !is_refreshed(node)) {
            let removal = self.writer.removal(self.analysed.span(node))?;
            // An `unpersist` between two jobs frees the executors meanwhile, and stays.
            if verb == Verb::Destroy
                || Some(node) == last
                || removal.span().end > last_use
                || removal.precedes_jump()
            {
                removals.push(removal);
            }
        }
        let call = match last {
            Some(node) => self.writer.call_as_written(self.analysed.span(node), anchor.declaration).ok()?,
            None => format!("{}()", verb.name()),
        };
        let release = release_text(anchor.name, &anchor.path, owned, &call)?;
        Some((release, verb, removals))
    }

    /// The statement of `body` that releases through a helper or a collection. The `try` starts after all it names.
    pub(super) fn moved_statement(
        &self,
        node: NodeId,
        body: &Body<'p>,
        subjects: &[usize],
        start: &mut usize,
    ) -> Option<Removal<'p>> {
        let index = body.index_at(self.analysed.span(node).start);
        let statement = body.statements[index];
        let names: Vec<_> = statement.free_names().into_iter().map(|(name, _)| name).collect();
        let defines = |earlier: &&Expr| {
            matches!(earlier.kind, Kind::Import(_) | Kind::TypeAlias(..))
                || earlier.defined_names().iter().any(|name| names.contains(name))
        };
        self.afford(index)?;
        *start = (*start).max(body.statements[..index].iter().rposition(defines).map_or(0, |last| last + 1));
        let is_only_release = subjects.iter().all(|&subject| {
            self.outcome(subject).reach.is_none_or(|reach| reach.end <= statement.span.start)
        });
        let is_nullable = |name: &&str| {
            let declaration =
                body.statements[..index].iter().rfind(|earlier| earlier.defined_names().contains(name));
            declaration.is_some_and(|declaration| {
                declaration.binder() == Some(Binder::Var)
                    && self.ownership().variable(name, declaration, &[]) == Owned::OrNull
            })
        };
        let is_movable = matches!(statement.kind, Kind::Call(_) | Kind::Name(_))
            && is_only_release
            && !names.iter().any(is_nullable)
            && !self.source.slice(statement.span).contains("\"\"\"");
        self.writer.removal(statement.span).filter(|_| is_movable && *start <= index)
    }
}
