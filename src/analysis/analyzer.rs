//! Builds graphs and summaries on demand, and remembers them for the check of one file.
//!
//! Nothing here is shared between files, so the order in which files are checked cannot change a finding.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::callees::{Lowered, MAX_INFERENCE_DEPTH};
use super::callers::Callers;
use super::classes::Releasers;
use super::fact::{Alias, Fact, State};
use super::factories::{Factories, FunctionKey};
use super::failures::Style;
use super::memo::{DepthMemo, Memo};
use super::outcome::{Limit, Outcome};
use super::return_effects::return_effects_of;
use super::solver::{Followed, Solver};
use super::stops::Stops;
use crate::index::{Library, Mode, OpenFile};
use crate::ir::{self, Body, Callee, Calls, Extent, Graph, Invoke, LocalEffects, Path, Precision, Unit};
use crate::model::caches::Resource;
use crate::semantic::{Member, Overrides, Owner, Symbols};
use crate::syntax::tree::{Expr, Function};

/// A broadcast is followed through so many calls, one inside the other.
pub const MAX_CALL_DEPTH: usize = 200;
/// The solver's steps for one function, with those of the functions that it calls.
const STEPS: usize = 10_000_000;

type Summary<'p> = Result<Rc<Outcome<'p>>, Limit>;

pub struct Analyzer<'p> {
    pub(super) symbols: Symbols<'p>,
    pub(super) own: &'p OpenFile,
    pub(super) callers: Callers<'p>,
    pub(super) releasers: Memo<(Owner<'p>, Path<'p>), Rc<Releasers<'p>>>,
    pub(super) calls: &'p Calls,
    pub(super) factories: &'p Factories,
    /// The functions whose return effects have been looked up.
    pub(super) asked: RefCell<FxHashSet<FunctionKey>>,
    /// By the address of a function or a `val`.
    pub(super) lowered: DepthMemo<*const (), Precision, Lowered<'p>>,
    pub(super) throwing: RefCell<FxHashMap<(*const Graph<'p>, Style), bool>>,
    pub(super) stops: Stops<'p>,
    units: Memo<*const Function, Option<Rc<Unit<'p>>>>,
    summaries: Memo<(*const Graph<'p>, State, Vec<Alias<'p>>), Summary<'p>>,
    overrides: Memo<(Owner<'p>, *const Function), Rc<Overrides<'p>>>,
    /// Keeps alive every graph whose address is a key.
    graphs: RefCell<Vec<Rc<Unit<'p>>>>,
    call_depth: Cell<usize>,
    steps: Cell<usize>,
}

impl<'p> Analyzer<'p> {
    /// `own` is the text that is checked. It replaces the project's file of the same id.
    pub fn new(
        project: &'p dyn Library,
        own: &'p OpenFile,
        calls: &'p Calls,
        factories: &'p Factories,
    ) -> Self {
        let (throwing, units, summaries, overrides, graphs, call_depth) = Default::default();
        let (lowered, steps) = (DepthMemo::new(MAX_INFERENCE_DEPTH), Cell::new(STEPS));
        Analyzer {
            symbols: Symbols::new(project, &own.file, own.id),
            own,
            callers: Callers::default(),
            releasers: Memo::default(),
            calls,
            factories,
            asked: RefCell::default(),
            lowered,
            throwing,
            stops: Stops::default(),
            units,
            summaries,
            overrides,
            graphs,
            call_depth,
            steps,
        }
    }

    /// The graphs of something that counts as a function, with all the steps that a first question has.
    ///
    /// If none of them has a broadcast to follow, they may show no more than [`Precision::Types`].
    pub fn unit(&self, owner: Owner<'p>, body: Body<'p>) -> Rc<Unit<'p>> {
        self.renew_steps();
        let lower = |precision| self.lower(owner, &body, &LocalEffects::default(), precision);
        let may_make = |code: &&Expr| code.find(|expr| self.factories.may_make(expr)).is_some();
        if self.factories.resource() == Resource::Broadcast && !body.code().iter().any(may_make) {
            let sketch = lower(self.at_least(Precision::Types));
            if sketch
                .nested
                .iter()
                .chain([&sketch.graph])
                .all(|it| it.sites.is_empty() && it.borrowed.is_empty())
            {
                return sketch;
            }
        }
        self.settle(owner, &body, lower(Precision::Flow))
    }

    /// The precision that serves a question which needs `needed`. The reference mode leaves nothing out.
    pub(super) fn at_least(&self, needed: Precision) -> Precision {
        let is_reference = self.symbols.library().mode() == Mode::Reference;
        if is_reference && !self.stops.is_lowering.get() { Precision::Flow } else { needed }
    }

    /// Starts a question that does not share the steps of the last.
    pub(super) fn renew_steps(&self) {
        self.steps.set(STEPS);
    }

    /// The graphs of `body` and of every closure in it, with all its calls recorded.
    pub(super) fn lower_everything(
        &self,
        owner: Owner<'p>,
        body: &Body<'p>,
        needed: Precision,
    ) -> Rc<Unit<'p>> {
        self.keep(ir::build(
            self,
            owner,
            body,
            &LocalEffects::default(),
            Extent::Everything,
            self.at_least(needed),
        ))
    }

    pub(super) fn lower(
        &self,
        owner: Owner<'p>,
        body: &Body<'p>,
        effects: &LocalEffects<'p>,
        precision: Precision,
    ) -> Rc<Unit<'p>> {
        self.keep(ir::build(self, owner, body, effects, Extent::Broadcasts, precision))
    }

    fn keep(&self, unit: Unit<'p>) -> Rc<Unit<'p>> {
        let unit = Rc::new(unit);
        self.graphs.borrow_mut().push(Rc::clone(&unit));
        unit
    }

    /// Solves the local functions that `unit` calls, and lowers it again for each that turns out to be a factory.
    ///
    /// They come in the order of their calls, so one that calls another is solved after it.
    fn settle(&self, owner: Owner<'p>, body: &Body<'p>, mut unit: Rc<Unit<'p>>) -> Rc<Unit<'p>> {
        let mut effects = LocalEffects::default();
        let is_new_factory = |graph: &Rc<Graph<'p>>, effects: &mut LocalEffects<'p>| {
            let Some(function) = graph.function.map(std::ptr::from_ref) else { return false };
            !effects.contains_key(&function)
                && !effects.entry(function).or_insert(return_effects_of(self, graph)).is_empty()
        };
        while unit.called.iter().any(|graph| is_new_factory(graph, &mut effects)) {
            unit = self.lower(owner, body, &effects, Precision::Flow);
        }
        unit
    }

    pub(super) fn graph_of(&self, callee: &Callee<'p>) -> Option<Rc<Graph<'p>>> {
        match *callee {
            Callee::Local(ref graph) => Some(Rc::clone(graph)),
            Callee::Member(member) => {
                let function = member.function()?;
                let build = || {
                    Some(self.settle(
                        member.owner,
                        &Body::Function(function),
                        self.lowered(member, Precision::Flow)?,
                    ))
                };
                Some(Rc::clone(&self.units.get(function, build)??.graph))
            }
            Callee::Unknown => None,
        }
    }

    /// What may run in place of `method`, on an instance of `class`.
    pub(super) fn overrides(&self, class: Owner<'p>, method: Member<'p>) -> Rc<Overrides<'p>> {
        let Some(signature) = method.signature() else { return Rc::default() };
        let find = || {
            let mut overrides = self.symbols.overrides(class, method, &signature.name);
            let count = |member: &Member| member.signature().map_or(0, |function| function.parameters.len());
            overrides.members.retain(|other| count(other) == signature.parameters.len());
            Rc::new(overrides)
        };
        self.overrides.get((class, signature), find).unwrap_or_default()
    }

    pub(super) fn overrides_of(&self, invoke: &Invoke<'p>) -> Rc<Overrides<'p>> {
        match (&invoke.callee, invoke.class) {
            (Callee::Member(method), Some(class)) => self.overrides(class, *method),
            _ => Rc::default(),
        }
    }

    /// The other definitions of `method` that a build may pick in its place.
    pub(super) fn variants(&self, method: Member<'p>) -> Vec<Member<'p>> {
        let Some(signature) = method.signature() else { return Vec::new() };
        let mut variants = self.symbols.variants(method, &signature.name);
        let types = |it: &'p Function| it.parameters.iter().map(|it| it.declared.as_ref().map(|ty| &ty.name));
        variants.retain(|other| other.signature().is_some_and(|it| types(it).eq(types(signature))));
        variants
    }

    /// Takes steps from the ration, and says whether there were any.
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.steps.replace(self.steps.get().saturating_sub(steps)) > 0
    }

    /// What `callee` does with a broadcast that enters it as `entry`; `None` for a recursive call.
    pub(super) fn summary(&self, callee: &Rc<Graph<'p>>, entry: &Fact<'p>) -> Option<Summary<'p>> {
        let depth = self.call_depth.get();
        if depth >= MAX_CALL_DEPTH {
            return Some(Err(Limit::CallDepth));
        }
        let key = (Rc::as_ptr(callee), entry.state, entry.aliases.to_vec());
        let solve = || Solver::new(self, callee, Followed::Given).solve(0, entry.clone()).map(Rc::new);
        self.call_depth.set(depth + 1);
        let summary = self.summaries.get(key.clone(), solve);
        self.call_depth.set(depth);
        // Another caller may be nearer to it, or have more steps left.
        if matches!(summary, Some(Err(Limit::CallDepth | Limit::Steps))) {
            self.summaries.forget(&key);
        }
        summary
    }
}
