//! Plans the edits that mend a finding, and applies them to text. `docs/fixes.md` says what makes a fix safe.

mod apply;
mod budget;
mod caches;
mod cleanups;
mod distinct;
mod edit;
mod equal_plans;
mod landmarks;
mod locate;
mod moves;
mod objects;
mod overwrite;
mod plan;
mod proof;
mod refusal;
mod releasing;
mod static_type;
mod verb;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::apply::apply;
use self::budget::Budget;
use self::edit::Writer;
use self::landmarks::Landmarks;
use self::locate::Locator;
use self::plan::ReleasePlan;
use self::proof::Proof;
pub use self::proof::{Prover, Searches};
pub use self::refusal::Refusal;
use crate::analysis::{Analysed, Analyzer, Subject, Verdict};
use crate::finding::{Fix, Safety};
use crate::ir::{Callees, NodeId};
use crate::semantic::{Owner, Symbols};
use crate::source::{Edit, Source, Span};
use crate::syntax::tree::Verb;

/// A fix, and the release that it writes for this broadcast.
#[derive(Clone)]
pub struct Mended {
    pub fix: Arc<Fix>,
    pub verb: Verb,
    /// Why the verb is `unpersist`, if the author did not choose it.
    pub fallback: Option<Refusal>,
}

/// Plans the fixes of one function.
pub struct Planner<'s, 'p> {
    source: &'s Source,
    analyzer: &'s Analyzer<'p>,
    symbols: &'s Symbols<'p>,
    owner: Owner<'p>,
    analysed: &'s Analysed<'p>,
    prover: &'s Prover<'s, 'p>,
    code: Rc<Locator<'s, 'p>>,
    writer: Writer<'s, 'p>,
    landmarks: OnceCell<Landmarks>,
    /// By site.
    releases: OnceCell<FxHashMap<usize, Result<Mended, Refusal>>>,
    budget: Budget,
}

impl<'s, 'p> Planner<'s, 'p> {
    pub fn new(
        source: &'s Source,
        analyzer: &'s Analyzer<'p>,
        analysed: &'s Analysed<'p>,
        prover: &'s Prover<'s, 'p>,
    ) -> Self {
        let (symbols, owner) = (analyzer.symbols(), prover.owner());
        let budget = Budget::for_function(analysed.graph.span());
        let code = Rc::new(Locator::new(owner.file, analyzer, &analysed.graph));
        let writer = Writer::new(source, owner.file, symbols, Rc::clone(&code));
        let (landmarks, releases) = Default::default();
        Planner {
            source,
            analyzer,
            symbols,
            owner,
            analysed,
            prover,
            code,
            writer,
            landmarks,
            releases,
            budget,
        }
    }

    fn proof(&self) -> &'s Proof<'p> {
        self.prover.proof()
    }

    fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| Landmarks::of(self.analysed))
    }

    /// Pays for work of the given size on the code at `span`.
    fn afford(&self, span: Span, size: usize) -> Result<(), Refusal> {
        self.budget
            .take(size)
            .ok_or_else(|| Refusal::new(span, "this function has too many fixes for one round"))
    }

    /// Refuses if the code at `span` may stop the context. The writer keeps clear only of the stops that the graph has.
    fn check_stops(&self, span: Span) -> Result<(), Refusal> {
        let stop =
            self.proof().stops().iter().find(|&&stop| span.contains(stop) && !self.code.has_stop(stop));
        stop.map_or(Ok(()), |&stop| Err(Refusal::new(stop, &proof::Reason::Stopped.clause())))
    }

    /// The fix that releases a leaking broadcast on every path, or why there is none.
    pub fn release(&self, subject: &Subject) -> Option<Result<Mended, Refusal>> {
        self.releases.get_or_init(|| self.plan_releases()).get(&subject.site?).cloned()
    }

    fn plan_releases(&self) -> FxHashMap<usize, Result<Mended, Refusal>> {
        let (mut planned, mut results) = (vec![false; self.analysed.subjects.len()], FxHashMap::default());
        let mut plans: Vec<ReleasePlan> = Vec::new();
        for (index, subject) in self.analysed.subjects.iter().enumerate() {
            let leaks =
                matches!(subject.verdict, Verdict::Leak | Verdict::LeakOnPath | Verdict::LeakOnException);
            if !leaks || planned[index] {
                continue;
            }
            let is_cache = self.analysed.site(subject).is_some_and(|site| site.cached.is_some());
            match if is_cache { self.plan_cache(index) } else { self.plan(index) } {
                Ok(plan) => {
                    plan.subjects.iter().for_each(|&subject| planned[subject] = true);
                    plans.push(plan);
                }
                Err(refusal) => _ = results.insert(index, Err(refusal)),
            }
        }
        for (plan, written) in plans.iter().zip(self.writer.releases(&plans)) {
            let mended = written.map_err(Refusal::from).and_then(|fix| {
                let edited = fix.edits.iter().map(|edit| edit.span);
                self.check_stops(edited.fold(self.site(plan.subjects[0]), Span::cover))?;
                Ok(Mended { fix, verb: plan.verb, fallback: plan.fallback.clone() })
            });
            results.extend(plan.subjects.iter().map(|&site| (site, mended.clone())));
        }
        results
    }

    /// The proof shows that the `unpersist` at `node` is the last use of all that it releases.
    pub fn is_last_use(&self, node: NodeId) -> bool {
        let span = self.analysed.span(node);
        // The same code may release other broadcasts, as in `made.foreach(_.unpersist())`.
        let subjects = self.landmarks().released_at.get(&node).map_or(&[][..], Vec::as_slice);
        let is_own = |&subject: &usize| {
            let outcome = self.outcome(subject);
            self.analysed.site(&self.analysed.subjects[subject]).is_some_and(|site| site.cleanup.is_none())
                && outcome.is_contained()
                && !outcome.used_after_release
                && outcome.strongest_verb() == Some(Verb::Unpersist)
        };
        if !subjects.iter().all(is_own) {
            return false;
        }
        let sites: Vec<_> = subjects.iter().map(|&subject| self.site(subject)).collect();
        let summary = self.proof().summary(&sites, None, self.analysed.graph.span());
        let is_own = |release: &proof::Release| {
            release.verb == Verb::Unpersist && release.ownership != proof::Ownership::Foreign
        };
        let is_elsewhere = |mention: &Span| {
            mention.start >= span.end && !summary.releases.iter().any(|it| it.span.contains(*mention))
        };
        summary.obstacles.is_empty()
            && summary.releases.iter().all(is_own)
            && !summary.mentions.iter().any(is_elsewhere)
    }

    /// Turns the `unpersist` at `node`, which must be the last use, into `destroy`.
    pub fn strengthen(&self, node: NodeId) -> Option<Arc<Fix>> {
        let span = self.analysed.span(node);
        let call = self.code.ancestors(span).last()?.as_call()?;
        let is_dotted = self.source.text()[..call.name_span.start].trim_end().ends_with('.');
        (is_dotted && self.writer.check_place(span).is_ok()).then(|| {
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
