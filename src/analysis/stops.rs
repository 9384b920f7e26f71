//! Whether a method of the project stops a context, itself or through the calls that lowering resolves.
//!
//! ```scala
//! def shutDown(): Unit = spark.stop()
//! def finish(): Int = { shutDown(); 0 }  // stops it too
//! ```

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analyzer::Analyzer;
use super::memo::Memo;
use crate::ir::{self, Body, Called, Callee, Extent, LocalEffects, Op, Precision};
use crate::semantic::Member;
use crate::syntax::tree::Function;

/// Which stops count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Paths {
    /// Those after which the method returns. A finding rests on these.
    Returning,
    /// Also those before a `throw`, in a closure, or in an override.
    All,
}

/// What one method's own code does.
#[derive(Default)]
struct Step<'p> {
    stops: bool,
    callees: Vec<Member<'p>>,
}

#[derive(Default)]
pub struct Stops<'p> {
    steps: Memo<(*const Function, Paths), Rc<Step<'p>>>,
    answers: RefCell<FxHashMap<(*const Function, Paths), bool>>,
}

impl<'p> Analyzer<'p> {
    /// Searches the methods that `method` calls, nearest first. Each is lowered once, so a ring of calls ends.
    pub fn stops_context(&self, method: Member<'p>, paths: Paths) -> bool {
        let key = |method: Member<'p>| Some((std::ptr::from_ref(method.signature()?), paths));
        let (mut todo, mut seen) = (VecDeque::from([method]), FxHashSet::default());
        while let Some(next) = todo.pop_front() {
            let Some(next_key) = key(next) else { continue };
            let known = self.stops.answers.borrow().get(&next_key).copied();
            if known == Some(false) || !seen.insert(next_key) {
                continue;
            }
            let step = self.stops.steps.get(next_key, || Rc::new(self.step(next, paths))).unwrap_or_default();
            if step.stops || known == Some(true) {
                self.stops.answers.borrow_mut().extend(key(method).map(|key| (key, true)));
                return true;
            }
            todo.extend(&step.callees);
        }
        self.stops.answers.borrow_mut().extend(seen.into_iter().map(|key| (key, false)));
        false
    }

    fn step(&self, method: Member<'p>, paths: Paths) -> Step<'p> {
        let mut step = Step::default();
        if paths == Paths::All {
            step.callees.extend(&self.overrides(method.owner, method).members);
        }
        let Some(function) = method.function() else { return step };
        let extent = if paths == Paths::All { Extent::Everything } else { Extent::Broadcasts };
        let (body, effects) = (Body::Function(function), LocalEffects::default());
        let unit = ir::build(self, method.owner, &body, &effects, extent, Precision::Stops);
        if paths == Paths::All {
            let mut nodes = unit.nested.iter().chain([&unit.graph]).flat_map(|graph| &graph.nodes);
            step.stops = nodes.any(|node| matches!(node.op, Op::Stop));
            for call in unit.resolved.values() {
                match &call.called {
                    Called::Method(callee) => step.callees.push(*callee),
                    Called::OneOf(callees) => step.callees.extend(callees),
                    _ => {}
                }
            }
            return step;
        }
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
