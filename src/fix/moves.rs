//! Decides which of the author's releases move into the `finally`, and so which verb it has.

use super::edit::Removal;
use super::locate::Body;
use super::plan::{Anchor, last_use};
use super::proof::UseSummary;
use super::{Planner, Refusal};
use crate::ir::NodeId;
use crate::semantic::LocalId;
use crate::source::Span;
use crate::syntax::tree::{Kind, Role, Verb};

/// What the `finally` calls, and the author's releases that it replaces.
pub struct Moved<'p> {
    pub verb: Verb,
    /// The method and its arguments, as in `destroy()`.
    pub call: String,
    pub removals: Vec<Removal<'p>>,
}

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

    /// The variable that the release at `node` is called on.
    fn released_local(&self, node: NodeId) -> Option<LocalId> {
        let call = self.code.ancestors(self.analysed.span(node)).last()?.as_call()?;
        let cleans_up = |&subject: &usize| {
            let cleanup =
                self.analysed.site(&self.analysed.subjects[subject]).and_then(|site| site.cleanup.as_ref());
            cleanup
                .map_or(matches!(call.role, Role::Release(_)), |it| it.name == call.name && call.arity() == 0)
        };
        let is_release = self.landmarks().released_at.get(&node)?.iter().all(cleans_up);
        self.proof().locals().named_by(call.receiver.as_ref().filter(|_| is_release)?)
    }

    /// The release names the anchor itself, as `b.destroy()` does.
    pub(super) fn is_direct(&self, node: NodeId, anchor: &Anchor<'p>) -> bool {
        anchor.path.is_empty() && self.released_local(node) == Some(anchor.local)
    }

    /// `val old = b; b = …; old.destroy()` releases what the anchor no longer holds.
    pub(super) fn follows_assignment(&self, node: NodeId, anchor: &Anchor<'p>) -> bool {
        let (span, locals) = (self.analysed.span(node), self.proof().locals());
        let assignments = &locals.get(anchor.local).assignments;
        let Some(&previous) = assignments[..assignments.partition_point(|it| it.end <= span.start)].last()
        else {
            return false;
        };
        let block =
            self.code.ancestors(previous).into_iter().rfind(|expr| matches!(expr.kind, Kind::Block(_)));
        let alias =
            self.released_local(node).filter(|&local| local != anchor.local).map(|local| locals.get(local));
        let is_taken_before = alias
            .is_none_or(|alias| alias.assignments.is_empty() && alias.declared_at().end <= previous.start);
        let is_other = self.code.ancestors(span).iter().all(|outer| {
            let root = outer.as_call().and_then(|call| call.receiver.as_ref());
            root.is_none_or(|root| {
                root.span.contains(previous) || locals.named_by(root) != Some(anchor.local)
            })
        });
        block.is_some_and(|block| block.span.contains(span))
            && is_taken_before
            && is_other
            && self.released_local(node).is_some()
    }

    /// The variable is assigned after the release at `span`, so in between it holds a released broadcast.
    fn is_refreshed(&self, span: Span, anchor: &Anchor<'p>) -> bool {
        let repeating = self.code.ancestors(span).into_iter().filter(|expr| expr.may_repeat());
        let from = repeating.map(|expr| expr.span.start).find(|&start| start > anchor.declaration.span.start);
        let assignments = &self.proof().locals().get(anchor.local).assignments;
        assignments.last().is_some_and(|assignment| assignment.start > from.unwrap_or(span.start))
    }

    /// Only a statement such as `b.destroy()` moves, and with its verb. With none, the `finally` gets a new `destroy`.
    pub(super) fn moved_release(
        &self,
        releases: &[(NodeId, Verb)],
        anchor: &Anchor<'p>,
        summary: &UseSummary,
    ) -> Result<Moved<'p>, Refusal> {
        let mut direct = Vec::new();
        for &(node, verb) in releases {
            let span = self.analysed.span(node);
            if self.is_direct(node, anchor) {
                direct.push((span, verb));
            } else if verb == Verb::Destroy && !self.follows_assignment(node, anchor) {
                return Err(Refusal::new(span, "a release through a helper or a collection does not move"));
            }
        }
        let new_verb = anchor.cleanup.as_ref().map_or(Verb::Destroy, |cleanup| cleanup.verb);
        let verb = direct.iter().map(|&(_, verb)| verb).max().unwrap_or(new_verb);
        let own: Vec<_> = direct.iter().filter(|it| it.1 == verb).map(|&(span, _)| span).collect();
        let mut removals = Vec::new();
        for &span in &own {
            match (self.is_refreshed(span, anchor), verb) {
                (true, Verb::Destroy) => {
                    return Err(Refusal::new(span, "its variable is assigned again after a `destroy`"));
                }
                (true, Verb::Unpersist) => {}
                (false, _) => removals.push(self.writer.removal(span)?),
            }
        }
        // An `unpersist` between two jobs frees the executors meanwhile, and stays.
        let used_until = last_use(summary, &removals);
        removals.retain(|removal| {
            let is_last = own.last().is_some_and(|&last| removal.span().contains(last));
            verb == Verb::Destroy || is_last || removal.span().end > used_until || removal.precedes_jump()
        });
        self.check_distinct(anchor)?;
        if direct.is_empty() {
            self.check_variable_type(anchor)?;
        }
        let (verb, call) = match (&anchor.cleanup, own.last()) {
            (Some(cleanup), _) => {
                let unwritable = format!("`{}` needs arguments, or is not public", cleanup.name);
                (
                    verb,
                    cleanup.call.clone().ok_or_else(|| Refusal::new(anchor.declaration.span, &unwritable))?,
                )
            }
            (None, Some(&span)) if !removals.is_empty() => {
                (verb, self.writer.call_as_written(span, anchor.declaration)?)
            }
            (None, _) => (Verb::Destroy, "destroy()".to_owned()),
        };
        Ok(Moved { verb, call, removals })
    }
}
