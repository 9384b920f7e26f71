//! Decides which of the author's releases move into the `finally`, and so which verb it has.

use super::locate::Body;
use super::plan::{Anchor, Release, last_use, release_text};
use super::proof::{Ownership, Reason, UseSummary};
use super::releasing::only_releases;
use super::verb::{self, Choice};
use super::{Planner, Refusal};
use crate::ir::NodeId;
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind, Role, Verb};

const CANNOT_MOVE: &str = "its release cannot move into a `finally`";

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
    fn released_local(&self, node: NodeId) -> Option<crate::semantic::LocalId> {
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

    /// The release of a broadcast that the author releases by its own name, or not at all.
    pub(super) fn direct_release(
        &self,
        releases: &[(NodeId, Verb)],
        anchor: &Anchor<'p>,
        summary: &UseSummary,
    ) -> Result<Release<'p>, Refusal> {
        let direct = releases.iter().filter(|&&(node, _)| self.is_direct(node, anchor));
        let direct: Vec<_> = direct.map(|&(node, verb)| (self.analysed.span(node), verb)).collect();
        let choice = match direct.iter().map(|&(_, verb)| verb).max() {
            Some(verb) => Choice::of_the_author(verb),
            None if anchor.cleanup.is_some() => anchor.new_release(summary)?,
            None if summary.releases.iter().any(|release| release.verb == Verb::Unpersist) => {
                verb::check_move(summary, Verb::Unpersist, verb::NewPaths::ALL)?;
                Choice::of_the_author(Verb::Unpersist)
            }
            None => verb::for_new_release(summary)?,
        };
        let own: Vec<_> =
            direct.iter().filter(|&&(_, verb)| verb == choice.verb).map(|&(span, _)| span).collect();
        let mut removals = Vec::new();
        for &span in &own {
            match (self.is_refreshed(span, anchor), choice.verb) {
                (true, Verb::Destroy) => {
                    return Err(Refusal::new(span, "its variable is assigned again after a `destroy`"));
                }
                (true, Verb::Unpersist) => {}
                (false, _) => {
                    removals.push(self.writer.removal(span).ok_or_else(|| Refusal::new(span, CANNOT_MOVE))?)
                }
            }
        }
        // An `unpersist` between two jobs frees the executors meanwhile, and stays.
        let used_until = last_use(summary, &removals);
        removals.retain(|removal| {
            let is_last = own.last().is_some_and(|&last| removal.span().contains(last));
            choice.verb == Verb::Destroy
                || is_last
                || removal.span().end > used_until
                || removal.precedes_jump()
        });
        self.check_distinct(anchor)?;
        if direct.is_empty() {
            self.check_variable_type(anchor)?;
        }
        let call = match (&anchor.cleanup, own.last()) {
            (Some(cleanup), _) => self.cleanup_call(cleanup, anchor)?,
            (None, Some(&span)) => self.writer.call_as_written(span, anchor.declaration)?,
            (None, None) => format!("{}()", choice.verb.name()),
        };
        let text = release_text(
            anchor.name,
            &anchor.path,
            self.proof().ownership(anchor.local, &anchor.path),
            &call,
        );
        let text = text.ok_or_else(|| {
            Refusal::new(anchor.declaration.span, &Reason::Foreign(anchor.name.to_owned()).clause())
        })?;
        Ok(Release { text, choice, removals })
    }

    /// The statement of `body` that releases at `span` through a helper or a collection. The `try` starts after
    /// all that it names.
    pub(super) fn moved_statement(
        &self,
        span: Span,
        verb: Verb,
        body: &Body<'p>,
        summary: &UseSummary,
        start: &mut usize,
    ) -> Result<Release<'p>, Refusal> {
        let (index, proof) = (body.index_at(span.start), self.proof());
        let statement = body.statements[index];
        if !only_releases(self.symbols, self.owner, proof, statement) {
            return Err(Refusal::new(statement.span, "the statement that releases it does more than that"));
        }
        let is_unsure = |release: &super::proof::Release| {
            statement.span.contains(release.span) && release.ownership != Ownership::Own
        };
        if summary.releases.iter().any(is_unsure)
            || proof.foreign_releases().iter().any(|&it| statement.span.contains(it))
        {
            return Err(Refusal::new(
                statement.span,
                "the statement that releases it may release something else too",
            ));
        }
        self.check_released_once(statement)?;
        self.afford(statement.span, index)?;
        let named = proof.locals().captures(statement).locals;
        let declared = named.iter().map(|&local| proof.locals().get(local).declared_at());
        let declared = declared.filter(|&it| body.span().contains(it)).map(|it| body.index_at(it.start) + 1);
        let is_ambient = |earlier: &&Expr| super::edit::is_ambient(earlier);
        let imported = body.statements[..index].iter().rposition(is_ambient).map(|last| last + 1);
        *start = declared.chain(imported).fold(*start, usize::max);
        let is_movable = matches!(statement.kind, Kind::Call(_) | Kind::Name(_)) && *start <= index;
        let removal = if is_movable { self.writer.removal(statement.span) } else { None };
        let removal = removal.ok_or_else(|| Refusal::new(statement.span, CANNOT_MOVE))?;
        let text = self.source.slice(removal.span()).to_owned();
        Ok(Release { text, choice: Choice::of_the_author(verb), removals: vec![removal] })
    }
}
