//! What is known of a whole project's functions. Each answer is worked out when it is first asked for, and all threads
//! share it.
//!
//! Graphs and summaries are not here. They are large, so each belongs to the [`super::Analyzer`] of one file's check.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::Code;
use super::failures::Style;
use super::stops::{Called, Certainty};
use crate::index::{OpenFile, Project};
use crate::infer::Inference;
use crate::ir::{Ending, ReturnEffect};
use crate::model::Calls;
use crate::model::caches::Resource;
use crate::semantic::{Body, DefId, Member, Owner, Query, Symbols};

/// Code of the project that runs when it is called.
#[derive(Clone, Copy)]
pub enum Callable<'p> {
    /// A method, a `lazy val`, or a field with a function in it.
    Member(Member<'p>),
    /// The statements of a class's body.
    Constructor(Owner<'p>),
}

impl<'p> Callable<'p> {
    pub fn id(self) -> DefId {
        match self {
            Callable::Member(member) => member.id(),
            Callable::Constructor(class) => class.id(),
        }
    }

    pub(super) fn owner(self) -> Owner<'p> {
        match self {
            Callable::Member(member) => member.owner,
            Callable::Constructor(class) => class,
        }
    }

    pub(super) fn body(self) -> Option<Body<'p>> {
        match self {
            Callable::Member(member) => Body::of(member),
            Callable::Constructor(class) => {
                Some(class.initializers()).filter(|it| !it.is_empty()).map(Body::Initializer)
            }
        }
    }
}

/// The functions and classes that give their caller a broadcast or a cache.
pub type Factories = FxHashSet<(Resource, DefId)>;

/// What each factory of one resource gives its caller, as far as a survey has come.
pub type KnownEffects<'p> = FxHashMap<DefId, Vec<ReturnEffect<'p>>>;

pub struct Program<'p> {
    pub inference: Inference<'p>,
    /// All the factories outside the overlay, once a survey has found them. No other function need then be read.
    pub factories: OnceLock<Arc<Factories>>,
    /// How many functions have been lowered.
    pub graphs_built: AtomicUsize,
    pub(super) effects: Query<(Resource, DefId), Vec<ReturnEffect<'p>>>,
    pub(super) endings: Query<DefId, Option<Ending<'p>>>,
    pub(super) throwing: Query<(DefId, Style), bool>,
    pub(super) called: Query<(DefId, Certainty), Arc<[Called<'p>]>>,
    /// By the number of calls that may still be followed.
    pub(super) stopping: Query<(DefId, usize), bool>,
    pub(super) code: Query<DefId, Option<Arc<Code<'p>>>>,
}

impl<'p> Program<'p> {
    /// `overlay` is a text that stands in for one of the project's files.
    pub fn new(project: &'p Project, calls: &'p Calls, overlay: Option<&'p OpenFile>) -> Arc<Self> {
        Arc::new(Program {
            inference: Inference::new(Symbols::new(project, overlay), calls),
            factories: OnceLock::new(),
            graphs_built: AtomicUsize::new(0),
            effects: Query::default(),
            endings: Query::default(),
            throwing: Query::default(),
            called: Query::default(),
            stopping: Query::default(),
            code: Query::default(),
        })
    }
}
