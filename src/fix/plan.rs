//! What one `finally` must do for one broadcast: which name it releases, with which verb, and over which statements.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::edit::{Naming, Removal};
use super::locate::Body;
use super::proof::{Ownership, UseSummary};
use super::verb::{self, Choice, NewPaths};
use super::{Planner, Refusal};
use crate::analysis::{Outcome, Verdict};
use crate::ir::{Cleanup, Jump, Op, Step, Var};
use crate::semantic::LocalId;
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
    /// Why the verb is `unpersist`, if the author did not choose it.
    pub fallback: Option<Refusal>,
    /// The releases that move into it.
    pub removals: Vec<Removal<'p>>,
    pub naming: Option<Naming>,
    /// The variable that it releases is the broadcast itself.
    pub is_of_handle: bool,
    /// Where the last use ends.
    pub used_until: usize,
}

/// The variable that the `finally` names.
pub struct Anchor<'p> {
    pub var: Var,
    pub local: LocalId,
    pub name: &'p str,
    pub declaration: &'p Expr,
    pub path: Vec<Step<'p>>,
    pub body: Rc<Body<'p>>,
    /// The variable has an object, which this method releases.
    pub cleanup: Option<Cleanup>,
}

impl Anchor<'_> {
    /// The verb of a release that the code does not have yet.
    pub fn new_release(&self, summary: &UseSummary) -> Result<Choice, Refusal> {
        match &self.cleanup {
            Some(cleanup) => verb::for_new_cleanup(summary, cleanup, self.declaration.span),
            None => verb::for_new_release(summary),
        }
    }
}

/// The statement for a `finally`, and the author's releases that it replaces.
pub struct Release<'p> {
    pub text: String,
    pub choice: Choice,
    pub removals: Vec<Removal<'p>>,
}

/// What becomes of an `unpersist` through a helper or a collection.
#[derive(Clone, Copy, PartialEq)]
enum IndirectUnpersist {
    Moves,
    Stays,
}

/// The words that are a name only between backquotes.
const KEYWORDS: &str = "abstract case catch class def do else enum export extends false final finally for forSome given if \
                        implicit import lazy macro match new null object override package private protected return sealed \
                        super then this throw trait true try type val var while with yield";

/// `name.destroy()`, for a handle that may be null or in a container.
pub fn release_text(name: &str, path: &[Step], ownership: Ownership, call: &str) -> Option<String> {
    let is_plain = |name: &str| {
        name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
            && !KEYWORDS.split(' ').any(|it| it == name)
    };
    let name = if is_plain(name) { name.to_owned() } else { format!("`{name}`") };
    match (path, ownership) {
        ([], Ownership::Own) => Some(format!("{name}.{call}")),
        ([], Ownership::OwnOrNull) => Some(format!("if ({name} != null) {name}.{call}")),
        ([Step::Element], Ownership::Own) => Some(format!("{name}.foreach(_.{call})")),
        ([Step::Field(field)], Ownership::Own) if is_plain(field) => Some(format!("{name}.{field}.{call}")),
        ([Step::Index(index)], Ownership::Own) => Some(format!("{name}._{}.{call}", index + 1)),
        _ => None,
    }
}

/// Where the last mention ends, leaving out those in the statements that move.
pub fn last_use(summary: &UseSummary, removals: &[Removal]) -> usize {
    let stays = |mention: &&Span| !removals.iter().any(|removal| removal.span().contains(**mention));
    summary.mentions.iter().filter(stays).map(|mention| mention.end).max().unwrap_or(0)
}

impl<'p> Planner<'_, 'p> {
    pub(super) fn outcome(&self, subject: usize) -> &Outcome<'p> {
        &self.analysed.subjects[subject].outcome
    }

    pub(super) fn site(&self, subject: usize) -> Span {
        self.analysed.graph.sites[subject].span
    }

    pub(super) fn plan(&self, subject: usize) -> Result<ReleasePlan<'p>, Refusal> {
        let outcome = self.outcome(subject);
        if outcome.names.is_empty() {
            return self.plan_unnamed(subject);
        }
        let spans = || outcome.releases.keys().map(|&node| self.analysed.span(node)).chain(outcome.reach);
        let mut anchors: Vec<_> =
            outcome.names.iter().map(|(var, path)| self.anchor(subject, *var, path)).collect();
        // A name whose block has every use and release can give a `destroy`. Any other can still be unpersisted.
        anchors.sort_by_key(|anchor| {
            !anchor.as_ref().is_ok_and(|it| spans().all(|span| it.body.span().contains(span)))
        });
        let is_only_unpersisted =
            outcome.releases.len() == 1 && outcome.strongest_verb() == Some(Verb::Unpersist);
        let mut plans = anchors.into_iter().map(|anchor| {
            let anchor = anchor?;
            let moved =
                is_only_unpersisted.then(|| self.plan_by(subject, &anchor, IndirectUnpersist::Moves).ok());
            moved.flatten().map_or_else(|| self.plan_by(subject, &anchor, IndirectUnpersist::Stays), Ok)
        });
        let first = plans.next().unwrap_or_else(|| Err(Refusal::new(self.site(subject), "it has no name")));
        first.or_else(|refusal| plans.find_map(Result::ok).ok_or(refusal))
    }

    pub(super) fn anchor(&self, subject: usize, var: Var, path: &[Step<'p>]) -> Result<Anchor<'p>, Refusal> {
        let misplaced =
            || Refusal::new(self.site(subject), "no statement can follow the place where it is bound");
        let (name, declaration) = self.analysed.graph.declaration(var).ok_or_else(misplaced)?;
        if declaration.binder() == Some(Binder::Lazy) {
            return Err(Refusal::new(declaration.span, "a release would force this `lazy val`"));
        }
        let mut chain = self.code.ancestors(declaration.span);
        chain.truncate(
            chain.iter().position(|&expr| std::ptr::eq(expr, declaration)).ok_or_else(misplaced)? + 1,
        );
        let local = self.proof().locals().declared_by(declaration, name).ok_or_else(misplaced)?;
        let body = self.code.body_of(&chain).ok_or_else(misplaced)?;
        let cleanup =
            self.analysed.site(&self.analysed.subjects[subject]).and_then(|site| site.cleanup.clone());
        let anchor = Anchor { var, local, name, declaration, path: path.to_vec(), body, cleanup };
        self.check_object_type(&anchor).map(|()| anchor)
    }

    pub(super) fn summary(&self, subjects: &[usize], anchor: &Anchor<'p>) -> Result<UseSummary, Refusal> {
        let sites: Vec<_> = subjects.iter().map(|&subject| self.site(subject)).collect();
        let summary = self.proof().summary(&sites, Some((anchor.local, &anchor.path)), anchor.body.span());
        self.afford(anchor.declaration.span, summary.size())?;
        Ok(summary)
    }

    fn plan_unnamed(&self, subject: usize) -> Result<ReleasePlan<'p>, Refusal> {
        let (body, start, naming) = self.writer.name_call(&self.analysed.graph.sites[subject])?;
        self.check_call_type(self.site(subject))?;
        let summary = self.proof().summary(&[self.site(subject)], None, body.span());
        if let Some(release) = summary.releases.first() {
            return Err(Refusal::new(release.span, "its release cannot move into a `finally`"));
        }
        let Choice { verb, fallback } = verb::for_new_release(&summary)?;
        let release = format!("{}.{}()", naming.name, verb.name());
        let end = body.index_at(last_use(&summary, &[]).saturating_sub(1)).max(start) + 1;
        let used_until = body.statements[end - 1].span.end;
        let (subjects, removals, naming) = (vec![subject], Vec::new(), Some(naming));
        Ok(ReleasePlan {
            subjects,
            body,
            start,
            end,
            release,
            verb,
            fallback,
            removals,
            naming,
            used_until,
            is_of_handle: true,
        })
    }

    fn plan_by(
        &self,
        subject: usize,
        anchor: &Anchor<'p>,
        unpersist: IndirectUnpersist,
    ) -> Result<ReleasePlan<'p>, Refusal> {
        let (body, landmarks) = (&anchor.body, self.landmarks());
        let shares_path = |&other: &usize| {
            self.outcome(other)
                .names
                .iter()
                .any(|(var, path)| *var == anchor.var && path[..] == anchor.path[..])
        };
        let held = landmarks.held_in.get(&anchor.var).into_iter().flatten().copied();
        let mut subjects: Vec<_> = held.filter(shares_path).chain([subject]).collect();
        self.afford(anchor.declaration.span, subjects.len())?;
        let releases = self.releases_in(&subjects, body);
        // One statement may release several, as `Seq(a, b).foreach(_.destroy())` does. They move together.
        let moves = |verb| verb == Verb::Destroy || unpersist == IndirectUnpersist::Moves;
        let indirect: Vec<_> = (releases.iter().copied())
            .filter(|&(node, verb)| {
                moves(verb) && !self.is_direct(node, anchor) && !self.follows_assignment(node, anchor)
            })
            .collect();
        subjects.extend(indirect.iter().flat_map(|(node, _)| &landmarks.released_at[node]));
        subjects.sort_unstable();
        subjects.dedup();
        subjects.iter().try_for_each(|&other| self.check_subject(other, anchor))?;
        self.check_no_other(&subjects, anchor)?;

        let summary = self.summary(&subjects, anchor)?;
        let first_site = subjects.iter().map(|&other| self.site(other).start).min().unwrap_or(0);
        let mut start = body.index_at(first_site).max(body.index_at(anchor.declaration.span.start) + 1);
        let release = match indirect.first() {
            None => self.direct_release(&releases, anchor, &summary)?,
            Some(&(node, verb)) => {
                self.moved_statement(self.analysed.span(node), verb, body, &summary, &mut start)?
            }
        };
        let replaces_old_value = |span: Span| {
            releases.iter().any(|&(node, _)| {
                self.analysed.span(node).end == span.end && self.follows_assignment(node, anchor)
            })
        };
        verb::check_other_destroys(&summary, |span| {
            release.removals.iter().any(|removal| removal.span().contains(span)) || replaces_old_value(span)
        })?;
        let Release { text: release, choice: Choice { verb, fallback }, removals } = release;
        let (body, naming) = (Rc::clone(body), None);
        let plan = ReleasePlan {
            subjects,
            body,
            start,
            end: start,
            release,
            verb,
            fallback,
            removals,
            naming,
            used_until: 0,
            is_of_handle: anchor.cleanup.is_none() && anchor.path.is_empty(),
        };
        self.finish(plan, &summary)
    }

    /// Checks that a broadcast that the `finally` would release is this block's, and has no other fault.
    fn check_subject(&self, subject: usize, anchor: &Anchor<'p>) -> Result<(), Refusal> {
        let (found, outcome) = (&self.analysed.subjects[subject], self.outcome(subject));
        let reason = if found.site.is_none() || !anchor.body.span().contains(self.site(subject)) {
            "the same release would reach a broadcast that is made elsewhere"
        } else if found.verdict == Verdict::Overwritten || !outcome.misuses.is_empty() {
            "it has another finding, which comes first"
        } else if outcome.unsure {
            "it is released in a way that the linter cannot follow"
        } else {
            return self.check_same_cleanup(subject, anchor);
        };
        Err(Refusal::new(anchor.declaration.span, reason))
    }

    /// Checks that the proof sees no broadcast in the variable but `subjects`. It also takes the paths that the
    /// analysis rules out, such as the one into a `catch`.
    fn check_no_other(&self, subjects: &[usize], anchor: &Anchor<'p>) -> Result<(), Refusal> {
        let ends: FxHashSet<_> = subjects.iter().map(|&subject| self.site(subject).end).collect();
        match self
            .proof()
            .reached_by(anchor.local, &anchor.path)
            .into_iter()
            .find(|it| !ends.contains(&it.end))
        {
            Some(other) => Err(Refusal::new(other, "the same release may reach this broadcast too")),
            None => Ok(()),
        }
    }

    /// The paths that skip the releases of `plan`.
    fn new_paths(&self, plan: &ReleasePlan<'p>) -> NewPaths {
        let (nodes, scope) = (&self.analysed.graph.nodes, plan.body.span());
        let skips = plan
            .subjects
            .iter()
            .flat_map(|&subject| &self.outcome(subject).skipped)
            .map(|&node| &nodes[node]);
        let ends = skips.map(|node| {
            let inner = self.code.ancestors(node.span).into_iter().filter(|outer| scope.contains(outer.span));
            let is_direct =
                inner.clone().all(|outer| !outer.may_repeat() && !matches!(outer.kind, Kind::Try(_)));
            if is_direct && matches!(node.op, Op::Jump(Jump::Return | Jump::Throw)) {
                node.span.end
            } else {
                usize::MAX
            }
        });
        let around = self.code.scopes(scope);
        let is_caught = around
            .iter()
            .any(|outer| outer.span != scope && matches!(outer.kind, Kind::Try(_) | Kind::Call(_)));
        let released_at =
            plan.removals.iter().map(|removal| removal.span().start).max().unwrap_or(usize::MAX);
        NewPaths { leave_by: ends.max(), is_caught, released_at }
    }

    /// Sets the end of the plan, and checks that the `finally` is safe and mends every leak.
    fn finish(&self, mut plan: ReleasePlan<'p>, summary: &UseSummary) -> Result<ReleasePlan<'p>, Refusal> {
        let (body, nodes) = (Rc::clone(&plan.body), &self.analysed.graph.nodes);
        let after = |offset: usize| body.index_at(offset.saturating_sub(1)) + 1;
        plan.used_until = last_use(summary, &plan.removals);
        let made = plan.subjects.iter().map(|&subject| after(self.site(subject).end));
        plan.end = made.fold(plan.start, usize::max);
        if let Some(last) = plan.removals.iter().map(Removal::span).max() {
            let paths = self.new_paths(&plan);
            verb::check_move(summary, plan.verb, paths)?;
            let index = after(last.end) - 1;
            plan.end = plan.end.max(index + 1);
            // Past a release that is a statement of the block, every path has run it. Past any other, one may not have.
            let is_passed_by = paths.leave_by == Some(usize::MAX) || body.statements[index].span != last;
            if plan.verb == Verb::Destroy && is_passed_by {
                plan.end = plan.end.max(after(plan.used_until));
            }
            // Without a whole proof, it may not run before any code that it followed.
            if plan.verb == Verb::Destroy && !summary.obstacles.is_empty() {
                plan.used_until = plan.used_until.max(self.end_before(last));
            }
        } else {
            plan.end = plan.end.max(after(plan.used_until));
        }
        let from = body.statements[plan.start - 1].span.end;
        let outcomes = || plan.subjects.iter().map(|&subject| self.outcome(subject));
        let jumps = outcomes()
            .flat_map(|outcome| &outcome.skipped)
            .filter(|&&node| matches!(nodes[node].op, Op::Jump(_)));
        let mut exits = jumps
            .copied()
            .chain(outcomes().filter_map(|outcome| outcome.failure))
            .map(|node| nodes[node].span);
        match exits.find(|exit| exit.end <= from) {
            Some(exit) => Err(Refusal::new(exit, "a way out comes before the place where a `try` can start")),
            None => Ok(plan),
        }
    }

    /// Where the code that runs before the statement at `span` ends.
    fn end_before(&self, span: Span) -> usize {
        let mut end = 0;
        for outer in self.code.ancestors(span) {
            outer.each_child(&mut |part| {
                let is_release = part
                    .as_call()
                    .is_some_and(|call| matches!(call.role, crate::syntax::tree::Role::Release(_)));
                if part.span.end <= span.start && !is_release {
                    end = end.max(part.span.end);
                }
            });
        }
        end
    }
}
