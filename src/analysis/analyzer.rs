//! Builds graphs and summaries on demand, and remembers them for the check of one file.
//!
//! Nothing here is shared between files, so the order in which files are checked cannot change a finding.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::fact::{Alias, Fact, State};
use super::factories::Factories;
use super::outcome::{Limit, Outcome};
use super::return_effects::return_effects_of;
use super::solver::{Followed, Solver};
use crate::ir::{
    self, Body, Callee, Callees, Calls, Graph, Invoke, Jump, Node, Op, ReturnEffect, Throws, Unit,
};
use crate::model::Ty;
use crate::semantic::{Definition, Member, Owner, Symbols};
use crate::syntax::tree::{Function, Let};
use crate::syntax::with_stack;

/// A broadcast is followed through so many calls, one inside the other.
pub const MAX_CALL_DEPTH: usize = 200;
/// Types are inferred, and failures sought, through so many.
const MAX_GUESS_DEPTH: usize = 4;
/// The solver's steps for one function, with those of the functions that it calls.
const STEPS: usize = 10_000_000;

/// Remembers answers. A question that is asked again while it is being answered gets `None`.
struct Memo<K, V>(RefCell<FxHashMap<K, Option<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> Option<V> {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), None);
        let value = with_stack(compute);
        self.0.borrow_mut().insert(key, Some(value.clone()));
        Some(value)
    }
}

type Summary<'p> = Result<Rc<Outcome<'p>>, Limit>;

pub struct Analyzer<'p> {
    symbols: Symbols<'p>,
    calls: &'p Calls,
    factories: &'p Factories,
    units: Memo<*const Function, Rc<Unit<'p>>>,
    summaries: Memo<(*const Graph<'p>, State, Vec<Alias<'p>>), Summary<'p>>,
    throwing: Memo<(*const Graph<'p>, bool), bool>,
    return_effects: Memo<*const Graph<'p>, Vec<ReturnEffect<'p>>>,
    field_types: Memo<*const Let, Ty<'p>>,
    /// Keeps alive every graph whose address is a key.
    graphs: RefCell<Vec<Rc<Graph<'p>>>>,
    call_depth: Cell<usize>,
    guess_depth: Cell<usize>,
    steps: Cell<usize>,
}

/// Runs `inner` one level deeper, unless `depth` has reached `limit`.
fn deeper<T>(depth: &Cell<usize>, limit: usize, inner: impl FnOnce() -> T) -> Option<T> {
    (depth.get() < limit).then(|| {
        depth.set(depth.get() + 1);
        let result = inner();
        depth.set(depth.get() - 1);
        result
    })
}

impl<'p> Analyzer<'p> {
    pub fn new(symbols: Symbols<'p>, calls: &'p Calls, factories: &'p Factories) -> Self {
        Analyzer {
            symbols,
            calls,
            factories,
            units: Memo::default(),
            summaries: Memo::default(),
            throwing: Memo::default(),
            return_effects: Memo::default(),
            field_types: Memo::default(),
            graphs: RefCell::default(),
            call_depth: Cell::new(0),
            guess_depth: Cell::new(0),
            steps: Cell::new(STEPS),
        }
    }

    /// The graphs of something that counts as a function, with all the depth that a first question has.
    pub fn unit(&self, owner: Owner<'p>, body: Body<'p>) -> Rc<Unit<'p>> {
        self.steps.set(STEPS);
        self.build(owner, body)
    }

    fn build(&self, owner: Owner<'p>, body: Body<'p>) -> Rc<Unit<'p>> {
        let unit = ir::build(self, owner, body);
        self.graphs.borrow_mut().extend(unit.nested.iter().chain([&unit.graph]).cloned());
        Rc::new(unit)
    }

    pub(super) fn graph_of(&self, callee: &Callee<'p>) -> Option<Rc<Graph<'p>>> {
        match callee {
            Callee::Local(graph) => Some(Rc::clone(graph)),
            Callee::Member(member) => {
                let function = member.function()?;
                Some(Rc::clone(
                    &self.units.get(function, || self.build(member.owner, Body::Function(function)))?.graph,
                ))
            }
            Callee::Unknown => None,
        }
    }

    /// Takes steps from the ration, and says whether there were any.
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.steps.replace(self.steps.get().saturating_sub(steps)) > 0
    }

    /// What `callee` does with a broadcast that enters it as `entry`; `None` for a recursive call.
    pub(super) fn summary(&self, callee: &Rc<Graph<'p>>, entry: &Fact<'p>) -> Option<Summary<'p>> {
        let key = (Rc::as_ptr(callee), entry.state, entry.aliases.to_vec());
        let solve = || Solver::new(self, callee, Followed::Given).solve(0, entry.clone()).map(Rc::new);
        deeper(&self.call_depth, MAX_CALL_DEPTH, || self.summaries.get(key, solve))
            .unwrap_or(Some(Err(Limit::CallDepth)))
    }

    pub fn may_throw(&self, node: &Node<'p>) -> bool {
        match (node.throws, &node.op) {
            (Throws::WithCallee, Op::Invoke(invoke)) => {
                deeper(&self.guess_depth, MAX_GUESS_DEPTH, || self.callee_throws(invoke)).unwrap_or(true)
            }
            (throws, _) => throws != Throws::No,
        }
    }

    /// A getter fails only by a job or a `throw`; any other function by an unknown call too.
    fn callee_throws(&self, invoke: &Invoke<'p>) -> bool {
        let Invoke { callee, is_selection, .. } = invoke;
        let Some(graph) = self.graph_of(callee) else {
            return !is_selection;
        };
        let throws = || {
            let throwers = || graph.frames[0].throwers.iter().map(|&node| &graph.nodes[node]);
            graph.frames[0].jumps.iter().any(|&node| matches!(graph.nodes[node].op, Op::Jump(Jump::Throw)))
                || throwers().any(|node| {
                    node.throws == Throws::Yes && (!is_selection || matches!(node.op, Op::Run(..)))
                })
                || throwers().any(|node| node.throws == Throws::WithCallee && self.may_throw(node))
        };
        self.throwing.get((Rc::as_ptr(&graph), *is_selection), throws).unwrap_or(false)
    }
}

impl<'p> Callees<'p> for Analyzer<'p> {
    fn symbols(&self) -> &Symbols<'p> {
        &self.symbols
    }

    fn calls(&self) -> &Calls {
        self.calls
    }

    fn is_factory(&self, name: &str) -> bool {
        self.factories.contains(name)
    }

    fn return_effects(&self, callee: &Callee<'p>) -> Vec<ReturnEffect<'p>> {
        if let Callee::Member(member) = callee {
            return self.factories.effects_of(*member);
        }
        let return_effects = || {
            let graph = self.graph_of(callee)?;
            self.graphs.borrow_mut().push(Rc::clone(&graph));
            self.return_effects.get(Rc::as_ptr(&graph), || return_effects_of(self, &graph))
        };
        deeper(&self.call_depth, MAX_CALL_DEPTH, return_effects).flatten().unwrap_or_default()
    }

    fn type_of(&self, member: Member<'p>) -> Ty<'p> {
        let declared = match member.definition {
            Definition::Def(_, signature) => &signature.result,
            Definition::Let(binding) if binding.pattern.name().is_none() => return Ty::Unknown,
            Definition::Let(binding) => &binding.declared,
            Definition::Parameter(parameter) => &parameter.declared,
        };
        let infer = || match member.definition {
            Definition::Def(..) => Some(self.graph_of(&Callee::Member(member))?.result.clone()),
            Definition::Let(binding) => {
                let value = binding.value.as_ref()?;
                self.field_types.get(binding, || ir::type_of(self, member.owner, value))
            }
            Definition::Parameter(_) => None,
        };
        match declared {
            Some(declared) => Ty::declared(declared),
            None => deeper(&self.guess_depth, MAX_GUESS_DEPTH, infer).flatten().unwrap_or_default(),
        }
    }

    fn stops(&self, callee: &Callee<'p>) -> bool {
        if matches!(callee, Callee::Member(member) if !member.text().contains(".stop") && !member.text().contains(".close"))
        {
            return false;
        }
        let stops = || {
            self.graph_of(callee).is_some_and(|graph| {
                graph.barriers.iter().any(|&node| matches!(graph.nodes[node].op, Op::Stop))
            })
        };
        deeper(&self.guess_depth, MAX_GUESS_DEPTH, stops).unwrap_or(false)
    }
}
