//! What lowering is given, and what it gives.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{AliasKind, Cleanup, Ending, Graph, Path, ResolvedCalls, Ty};
use crate::model::caches::{Resource, Sweep};
use crate::semantic::{Locals, Member, Owner, Symbols};
use crate::source::Span;
use crate::syntax::ItemKind;
use crate::syntax::tree::{Expr, Function, Verb};

/// What the configuration says of library methods, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Calls {
    pub releases: Vec<String>,
    pub eager: Vec<String>,
    pub lazy: Vec<String>,
}

impl Calls {
    pub fn describes(&self, name: &str) -> bool {
        [&self.releases, &self.eager, &self.lazy].into_iter().flatten().any(|described| described == name)
    }
}

/// A broadcast that a function makes for its caller.
#[derive(Clone, Debug, PartialEq)]
pub enum ReturnEffect<'p> {
    /// Its result holds a fresh one, in these ways. If the result is an object, its clean-up method releases it.
    Fresh(Vec<(Path<'p>, AliasKind)>, Option<Cleanup>),
    /// It passes one to the function in `parameter`, at `position`, and then releases it.
    Loan { parameter: usize, position: usize, verb: Verb },
}

/// The effects of local functions. One that is not in it has none.
pub type LocalEffects<'p> = FxHashMap<*const Function, Vec<ReturnEffect<'p>>>;

/// What lowering must know of other functions. The analysis answers, without running the solver.
pub trait Callees<'p> {
    fn symbols(&self) -> &Symbols<'p>;

    fn calls(&self) -> &Calls;

    fn resource(&self) -> Resource;

    /// Some function of this name may have a [`ReturnEffect`].
    fn is_factory(&self, name: &str) -> bool;

    fn return_effects(&self, method: Member<'p>) -> Vec<ReturnEffect<'p>>;

    /// The broadcasts that a new instance of `class` owns, and has a method to release.
    fn constructor_effects(&self, class: Owner<'p>) -> Vec<ReturnEffect<'p>>;

    /// The type of a field, or of a function's result.
    fn type_of(&self, member: Member<'p>) -> Ty<'p>;

    /// The method stops the context on some path that returns, itself or through other functions.
    fn stops(&self, method: Member<'p>) -> bool;

    /// The method's own code releases caches without naming them.
    fn sweeps(&self, method: Member<'p>) -> Vec<Sweep>;

    /// How the method ends, if no call of it returns.
    fn ending(&self, method: Member<'p>) -> Option<Ending<'p>>;
}

/// How much a graph tells of the code that it calls. Each step takes more of that code to be parsed and lowered.
///
/// The types, the sites, the borrowed broadcasts and the resolved calls are the same in all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Precision {
    /// It shows only those.
    Types,
    /// It also shows which calls never return, or release caches without naming them. That serves the search for a `stop`.
    Stops,
    /// It also shows where values go, and which calls stop the context. Only such a graph may be solved.
    Flow,
}

/// What counts as a function.
#[derive(Clone)]
pub enum Body<'p> {
    Function(&'p Function),
    /// The body of an `App`, whose values are local.
    Program(Vec<&'p Expr>),
    /// The statements of a class or a script, whose values are fields.
    Initializer(Vec<&'p Expr>),
    /// A block that is passed to a function, as in `test("…") { … }`.
    Thunk(&'p Expr),
}

impl<'p> Body<'p> {
    pub fn locals(&self) -> Rc<Locals<'p>> {
        match self {
            Body::Function(function) => Locals::of_function(function),
            Body::Program(statements) => Locals::of_block(statements),
            Body::Initializer(statements) => Locals::of_members(statements),
            Body::Thunk(expr) => Locals::of_members(&[expr]),
        }
    }

    pub fn code(&self) -> Vec<&'p Expr> {
        match self {
            Body::Function(function) => function.body.iter().collect(),
            Body::Program(statements) | Body::Initializer(statements) => statements.clone(),
            Body::Thunk(expr) => vec![expr],
        }
    }

    /// What messages call it, where it stands in `owner`.
    pub fn name(&self, owner: Owner) -> String {
        match (owner.name(), if let Body::Function(function) = self { function.name.as_str() } else { "" }) {
            ("", "") => "<script>".to_owned(),
            (only, "") | ("", only) => only.to_owned(),
            (class, method) => format!("{class}.{method}"),
        }
    }
}

/// The statements of an `App`, which are one function together.
pub fn program_of(app: Owner<'_>) -> Vec<&Expr> {
    let code = app.items().iter().filter(|&&item| app.file.items()[item].kind != ItemKind::Import);
    code.flat_map(|&item| app.file.statements(item)).collect()
}

/// A function's graph, and those of the functions inside it.
pub struct Unit<'p> {
    pub graph: Rc<Graph<'p>>,
    pub nested: Vec<Rc<Graph<'p>>>,
    /// Those of `nested` that make a broadcast and are called, so that their [`ReturnEffect`]s matter.
    pub called: Vec<Rc<Graph<'p>>>,
    /// The word `broadcast` of each call that is not Spark's, in order, wherever in the function it stands.
    pub foreign_calls: Vec<Span>,
    /// Each place where a context's `broadcast` is a function value, or is called by another name.
    pub unfollowed_calls: Vec<Span>,
    /// It builds a DStream, or may restore one from a checkpoint.
    pub has_streams: bool,
    /// Empty but under [`super::Extent::Everything`].
    pub resolved: ResolvedCalls<'p>,
}
