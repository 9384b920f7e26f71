//! Whether some code runs once, or again and again.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::climb::{Climb, Start, Top};
use super::uses::{Routine, Use};
use super::{Chain, Link, MAX_ROUTINES, RoundKind};
use crate::analysis::Analyzer;
use crate::finding::Frequency;
use crate::semantic::Owner;
use crate::source::Span;
use crate::syntax::tree::Expr;

#[derive(Clone)]
pub enum Runs<'p> {
    Repeatedly(Chain<'p>),
    /// Every chain of calls starts at a `main`, an `App` or a script, and passes no loop.
    Once,
    Unknown,
}

impl Runs<'_> {
    pub fn frequency(&self) -> Frequency {
        match self {
            Runs::Repeatedly(_) => Frequency::Repeatedly,
            Runs::Once => Frequency::Once,
            Runs::Unknown => Frequency::Unknown,
        }
    }
}

/// A way up from the code in question, as far as the function around one call.
pub(super) struct Way<'p> {
    pub climb: Rc<Climb<'p>>,
    pub top: Top<'p>,
    /// The call, the routine that it calls, and the way up to that routine. The first way has none.
    pub last: Option<(Use<'p>, Routine<'p>, Rc<Way<'p>>)>,
}

impl<'p> Way<'p> {
    /// The calls on it, from the last to the first.
    fn calls(&self) -> impl Iterator<Item = (&Use<'p>, &Routine<'p>, &Way<'p>)> {
        let steps = std::iter::successors(self.last.as_ref(), |(.., below)| below.last.as_ref());
        steps.map(|(used, routine, below)| (used, routine, &**below))
    }

    /// Its calls, from the code outwards.
    pub fn links(&self) -> Vec<Link<'p>> {
        let link = |(used, routine, below): (&Use<'p>, &Routine<'p>, &Way<'p>)| Link {
            is_conditional: below.climb.is_conditional,
            ..used.link(routine)
        };
        let mut links: Vec<_> = self.calls().map(link).collect();
        links.reverse();
        links
    }

    pub fn depth(&self) -> usize {
        self.calls().count()
    }

    /// The calls of the recursion that its last call closes, from the last to the first. A call that may go to another
    /// override is more likely a delegation, and closes none.
    pub fn cycle(&self) -> Option<Vec<&Way<'p>>> {
        let Top::Routine(top) = &self.top else { return None };
        let mut ways = vec![self];
        for (used, routine, below) in self.calls().take_while(|(used, ..)| !used.is_virtual) {
            if routine.key() == top.key() {
                return (used.start == Start::Runs || !self.climb.is_unsure).then_some(ways);
            }
            ways.push(below);
        }
        None
    }

    /// The chain that leads to its last call, which is a recursive one.
    pub fn recursion(&self) -> Option<Chain<'p>> {
        let (used, _, below) = self.last.as_ref()?;
        Some(Chain::new(&used.code.round(RoundKind::Recursion, used.expr), below.links()))
    }
}

/// What a search does at the end of a way.
pub(super) enum Next<T> {
    Found(T),
    Up,
    /// The way is of no more interest.
    Stop,
}

impl<'p> Analyzer<'p> {
    /// The way from the call at `span` of this file to the function around it.
    pub(super) fn first_way(&self, span: Span) -> Option<Rc<Way<'p>>> {
        let (code, call) = self.own_call(span)?;
        let climb = self.climb(&code, call, Start::Runs);
        Some(Rc::new(Way { top: climb.top.clone(), climb, last: None }))
    }

    /// The ways one call longer than `way`, which ends at `routine`.
    pub(super) fn ways_above(&self, way: &Rc<Way<'p>>, routine: &Routine<'p>) -> Vec<Rc<Way<'p>>> {
        let extend = |used: &Use<'p>| {
            let (climb, top) = self.climb_from(used, routine);
            Rc::new(Way { climb, top, last: Some((used.clone(), routine.clone(), Rc::clone(way))) })
        };
        self.uses(routine).found.iter().map(extend).collect()
    }

    /// Shows `visit` each way up from `first`, shortest first, until it finds something. Otherwise the error says
    /// whether every way was seen to start at a `main`.
    pub(super) fn search<T>(
        &self,
        first: Rc<Way<'p>>,
        mut visit: impl FnMut(&Way<'p>) -> Next<T>,
    ) -> Result<T, bool> {
        let (mut todo, mut is_whole) = (VecDeque::from([(first, None)]), true);
        let (mut routines, mut calls) = (FxHashMap::default(), Vec::new());
        while let Some((way, callee)) = todo.pop_front() {
            is_whole &= !way.climb.is_unsure;
            let routine = match (visit(&way), &way.top) {
                (Next::Found(found), _) => return Ok(found),
                (Next::Up, Top::Routine(routine))
                    if !self.is_in_test() || matches!(routine, Routine::Local(..)) =>
                {
                    routine
                }

                (_, top) => {
                    is_whole &= matches!(top, Top::Start);
                    continue;
                }
            };
            let count = routines.len();
            let index = *routines.entry(routine.key()).or_insert(count);
            calls.extend(callee.map(|callee| (callee, index)));
            if index == count && count < MAX_ROUTINES {
                let uses = self.uses(routine);
                is_whole &= !uses.is_open && (uses.has_singleton || !uses.found.is_empty());
                todo.extend(self.ways_above(&way, routine).into_iter().map(|way| (way, Some(index))));
            }
        }
        Err(is_whole && routines.len() <= MAX_ROUTINES && !has_cycle(calls))
    }

    /// Some chain of calls to the call at `span` of this file has a link that passes `test`.
    pub(in crate::analysis) fn has_caller(&self, span: Span, test: impl Fn(&Link<'p>) -> bool) -> bool {
        let visit = |way: &Way<'p>| match &way.last {
            Some((used, routine, _)) if test(&used.link(routine)) => Next::Found(()),
            _ => Next::Up,
        };
        self.first_way(span).is_some_and(|first| self.search(first, visit).is_ok())
    }

    /// The calls of the function that has the call at `span` of this file, each with the class that it stands in.
    pub(in crate::analysis) fn direct_calls(&self, span: Span) -> Vec<(Owner<'p>, &'p Expr)> {
        let Some(Top::Routine(routine)) = self.first_way(span).map(|way| way.top.clone()) else {
            return Vec::new();
        };
        let uses = self.uses(&routine);
        uses.found.iter().filter(|_| !uses.is_open).map(|used| (used.code.owner, used.expr)).collect()
    }

    /// How often the call at `span` of this file runs.
    pub fn runs(&self, span: Span) -> Runs<'p> {
        self.callers.runs.get(span, || self.find_runs(span)).unwrap_or(Runs::Unknown)
    }

    /// Of several chains, the one that never ends says most: a micro-batch, and not a loop over two sinks within it.
    fn find_runs(&self, span: Span) -> Runs<'p> {
        let mut nearest = None;
        let endless = |way: &Way<'p>| {
            let (rounds, chain) = (&way.climb.rounds, |round| Chain::new(round, way.links()));
            if let Some(round) = rounds.iter().find(|round| round.is_endless) {
                return Next::Found(chain(round));
            }
            nearest = nearest
                .take()
                .or_else(|| rounds.first().map(chain))
                .or_else(|| way.cycle().and_then(|_| way.recursion()));
            Next::Up
        };
        match (self.first_way(span).map(|first| self.search(first, endless)), nearest) {
            (Some(Ok(chain)), _) | (_, Some(chain)) => Runs::Repeatedly(chain),
            (Some(Err(true)), _) => Runs::Once,
            _ => Runs::Unknown,
        }
    }
}

/// Drops each edge that starts where none ends. What cannot be dropped so lies on a cycle, or behind one.
fn has_cycle(mut edges: Vec<(usize, usize)>) -> bool {
    loop {
        let (count, ends) = (edges.len(), edges.iter().map(|edge| edge.1).collect::<FxHashSet<_>>());
        edges.retain(|(start, _)| ends.contains(start));
        if edges.len() == count {
            return count > 0;
        }
    }
}
