//! Whether a method of the project stops a context, itself or through the calls that lowering resolves.
//!
//! ```scala
//! def shutDown(): Unit = spark.stop()
//! def finish(): Int = { shutDown(); 0 }  // stops it too
//! ```
//!
//! Where it is in doubt, a call does not stop it. A fix needs the opposite default, and rests on `fix/proof/stops.rs`.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::analyzer::Analyzer;
use super::memo::Memo;
use crate::ir::{self, Body, Callee, Extent, LocalEffects, Op, Precision};
use crate::model::control::STOP_WORDS;
use crate::semantic::Member;
use crate::syntax::tree::Function;

/// A stop is sought through so many calls below the method. Past that, the method is taken not to stop.
const MAX_DEPTH: usize = 3;

/// What one method's own code does, on the paths that return.
#[derive(Default)]
struct Step<'p> {
    stops: bool,
    callees: Vec<Member<'p>>,
}

#[derive(Default)]
pub struct Stops<'p> {
    steps: Memo<*const Function, Rc<Step<'p>>>,
    /// The methods from which a whole search has found no stop.
    cleared: RefCell<FxHashSet<*const Function>>,
    /// A step is being lowered, so no graph may be built that asks for another.
    pub is_lowering: Cell<bool>,
    /// The analyzer only asks what functions return, which no stop in a callee changes.
    pub are_ignored: Cell<bool>,
}

impl<'p> Analyzer<'p> {
    /// Searches the methods that `method` calls, nearest first. Each is lowered once, so a ring of calls ends.
    pub fn stops_context(&self, method: Member<'p>) -> bool {
        let (mut todo, mut seen, mut is_whole) = (VecDeque::from([(method, 0)]), FxHashSet::default(), true);
        while let Some((next, depth)) = todo.pop_front() {
            let Some(signature) = next.signature() else { continue };
            let key = std::ptr::from_ref(signature);
            if self.stops.cleared.borrow().contains(&key) || !seen.insert(key) {
                continue;
            }
            // Of the last methods only their own code counts, so most need not be lowered.
            if depth == MAX_DEPTH && !STOP_WORDS.iter().any(|word| next.text().contains(word)) {
                is_whole = false;
                continue;
            }
            let step = self.stops.steps.get(key, || Rc::new(self.step(next))).unwrap_or_default();
            if step.stops {
                return true;
            } else if depth < MAX_DEPTH {
                todo.extend(step.callees.iter().map(|&callee| (callee, depth + 1)));
            } else {
                is_whole &= step.callees.is_empty();
            }
        }
        if is_whole {
            self.stops.cleared.borrow_mut().extend(seen);
        }
        false
    }

    fn step(&self, method: Member<'p>) -> Step<'p> {
        let mut step = Step::default();
        let Some(function) = method.function() else { return step };
        let (body, effects) = (Body::Function(function), LocalEffects::default());
        self.stops.is_lowering.set(true);
        let unit = self
            .lowered
            .apart(|| ir::build(self, method.owner, &body, &effects, Extent::Broadcasts, Precision::Stops));
        self.stops.is_lowering.set(false);
        let (mut graphs, mut seen) = (vec![&unit.graph], FxHashSet::default());
        while let Some(graph) = graphs.pop() {
            for op in graph.returning_ops() {
                step.stops |= matches!(op, Op::Stop);
                let Op::Invoke(invoke) = op else { continue };
                match &invoke.callee {
                    Callee::Member(callee) => step.callees.push(*callee),
                    Callee::Local(local) if seen.insert(Rc::as_ptr(local)) => graphs.push(local),
                    _ => {}
                }
            }
        }
        step
    }
}
