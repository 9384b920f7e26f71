//! Plans the edits that mend a finding, and applies them to text. `docs/fixes.md` says what makes a fix safe.

mod apply;
mod edit;
mod landmarks;
mod locate;
mod moves;
mod overwrite;
mod plan;
mod ration;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::apply::apply;
use self::edit::Writer;
use self::landmarks::Landmarks;
use self::locate::Locator;
use self::plan::ReleasePlan;
use self::ration::Ration;
use crate::analysis::{Analysed, Analyzer, Ownership, Subject, Verdict};
use crate::finding::{Fix, Safety};
use crate::ir::{Callees, NodeId};
use crate::source::{Edit, Source, Span};
use crate::syntax::File;
use crate::syntax::tree::Verb;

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
    analysed: &'s Analysed<'p>,
    code: Rc<Locator<'s, 'p>>,
    writer: Writer<'s, 'p>,
    ownership: OnceCell<Ownership<'p>>,
    landmarks: OnceCell<Landmarks>,
    /// By site.
    releases: OnceCell<FxHashMap<usize, Mended>>,
    ration: Ration,
}

impl<'s, 'p> Planner<'s, 'p> {
    pub fn new(
        source: &'s Source,
        file: &'p File,
        analyzer: &'s Analyzer<'p>,
        analysed: &'s Analysed<'p>,
    ) -> Self {
        let ration = Ration::for_function(analysed.graph.span());
        let code = Rc::new(Locator::new(file, analyzer, &analysed.graph));
        let writer = Writer::new(source, file, analyzer.symbols(), Rc::clone(&code));
        let (ownership, landmarks, releases) = Default::default();
        Planner { source, file, analysed, code, writer, ownership, landmarks, releases, ration }
    }

    fn ownership(&self) -> &Ownership<'p> {
        self.ownership.get_or_init(|| Ownership::of(&self.analysed.graph))
    }

    fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| Landmarks::of(self.analysed))
    }

    /// Takes `size` from the ration, if there is that much.
    fn afford(&self, size: usize) -> Option<()> {
        self.ration.take(size)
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
        for (plan, fix) in plans.iter().zip(self.writer.releases(&plans)) {
            let Ok(fix) = fix else { continue };
            mended.extend(
                plan.subjects.iter().map(|&site| (site, Mended { fix: Arc::clone(&fix), verb: plan.verb })),
            );
        }
        mended
    }

    /// Turns the `unpersist` at `node` into `destroy`.
    pub fn strengthen(&self, node: NodeId) -> Option<Arc<Fix>> {
        let span = self.analysed.span(node);
        self.writer.check_place(span).ok()?;
        let call = self.code.ancestors(span).last()?.as_call()?;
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
                unpersisted: 0,
            })
        })
    }
}
