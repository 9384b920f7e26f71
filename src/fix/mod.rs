//! Plans the edits that mend a finding, and applies them to text. `docs/fixes.md` says what makes a fix safe.

mod apply;
mod layout;
mod locate;
mod moves;
mod naming;
mod overwrite;
mod plan;
mod region;
mod removal;
mod reuse;
mod wrap;

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::apply::apply;
use self::locate::Landmarks;
use self::plan::ReleasePlan;
use crate::analysis::{Analysed, Analyzer, Ownership, Subject, Verdict};
use crate::finding::{Fix, Safety};
use crate::ir::NodeId;
use crate::source::{Edit, Source, Span};
use crate::syntax::File;
use crate::syntax::tree::Verb;

/// So many broadcasts share one `finally`.
const MAX_SIBLINGS: usize = 32;
/// The fixes of a function may together be this many times its size, so that a report grows no faster than the code.
const TEXT_RATION: usize = 48;

/// A fix, and the release that it writes for this broadcast.
#[derive(Clone)]
pub struct Mended {
    pub fix: Arc<Fix>,
    pub verb: Verb,
}

/// Plans the fixes of one function.
pub struct Planner<'s, 'p> {
    source: &'s Source,
    file: &'p File,
    analyzer: &'s Analyzer<'p>,
    analysed: &'s Analysed<'p>,
    ownership: OnceCell<Ownership<'p>>,
    landmarks: OnceCell<Landmarks<'p>>,
    /// By site.
    releases: OnceCell<FxHashMap<usize, Mended>>,
    /// The names that fixes have introduced.
    coined: RefCell<FxHashMap<String, usize>>,
    ration: Cell<usize>,
}

impl<'s, 'p> Planner<'s, 'p> {
    pub fn new(
        source: &'s Source,
        file: &'p File,
        analyzer: &'s Analyzer<'p>,
        analysed: &'s Analysed<'p>,
    ) -> Self {
        let ration = Cell::new(TEXT_RATION * analysed.graph.span().len().max(1 << 10));
        let (ownership, landmarks, releases, coined) = Default::default();
        Planner { source, file, analyzer, analysed, ownership, landmarks, releases, coined, ration }
    }

    fn ownership(&self) -> &Ownership<'p> {
        self.ownership.get_or_init(|| Ownership::of(&self.analysed.graph))
    }

    fn landmarks(&self) -> &Landmarks<'p> {
        self.landmarks.get_or_init(|| Landmarks::of(self))
    }

    /// Takes `size` from the ration, if there is that much.
    fn afford(&self, size: usize) -> Option<()> {
        self.ration.get().checked_sub(size).map(|left| self.ration.set(left))
    }

    /// The fix that releases a leaking broadcast on every path.
    pub fn release(&self, subject: &Subject) -> Option<Mended> {
        self.releases.get_or_init(|| self.plan_releases()).get(&subject.site?).cloned()
    }

    fn plan_releases(&self) -> FxHashMap<usize, Mended> {
        let mut planned = vec![false; self.analysed.subjects.len()];
        let mut plans: Vec<ReleasePlan> = Vec::new();
        for (index, subject) in self.analysed.subjects.iter().enumerate() {
            let leaks =
                matches!(subject.verdict, Verdict::Leak | Verdict::LeakOnPath | Verdict::LeakOnException);
            if let Some(plan) = (leaks && !planned[index]).then(|| self.plan(index)).flatten() {
                plan.subjects.iter().for_each(|&subject| planned[subject] = true);
                plans.push(plan);
            }
        }
        let mut mended = FxHashMap::default();
        let mut add = |siblings: &[ReleasePlan<'p>]| {
            let fix = Arc::new(self.wrap(siblings)?);
            for plan in siblings {
                mended.extend(
                    plan.subjects
                        .iter()
                        .map(|&site| (site, Mended { fix: Arc::clone(&fix), verb: plan.verb })),
                );
            }
            Some(())
        };
        for siblings in plans
            .chunk_by(|first, second| self.are_siblings(first, second))
            .flat_map(|run| run.chunks(MAX_SIBLINGS))
        {
            if add(siblings).is_none() && siblings.len() > 1 {
                siblings.chunks(1).for_each(|alone| _ = add(alone));
            }
        }
        mended
    }

    /// Turns the `unpersist` at `node` into `destroy`.
    pub fn strengthen(&self, node: NodeId) -> Option<Arc<Fix>> {
        let span = self.analysed.span(node);
        let call = self.ancestors(span).last()?.as_call()?;
        // The same code may release other broadcasts, as in `made.foreach(_.unpersist())`.
        let all =
            self.landmarks().released_at.get(&node)?.iter().map(|&subject| &self.analysed.subjects[subject]);
        let is_safe = |subject: &Subject| {
            subject.site.is_some()
                && subject.outcome.is_contained()
                && !subject.outcome.used_after_release
                && subject.outcome.strongest_verb() == Some(Verb::Unpersist)
        };
        let is_dotted = self.source.text()[..call.name_span.start].trim_end().ends_with('.');
        (all.into_iter().all(is_safe) && is_dotted).then(|| {
            let edit = Edit::new(Span::new(call.name_span.start, span.end), "destroy()");
            Arc::new(Fix {
                safety: Safety::Unsafe,
                message: "call `destroy()` instead".to_owned(),
                edits: vec![edit],
            })
        })
    }
}
