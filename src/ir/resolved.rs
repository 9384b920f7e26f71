//! What each call of a function turned out to be. The search for callers reads this beside the tree.

use rustc_hash::FxHashMap;

use super::Ty;
use crate::model::Method;
use crate::semantic::{Member, Owner};
use crate::syntax::tree::Expr;

/// How much of a function is lowered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// A closure gets a graph only if it makes or destroys a broadcast.
    Broadcasts,
    /// Every closure gets one, and every call is recorded.
    Everything,
}

#[derive(Clone)]
pub enum Called<'p> {
    Method(Member<'p>),
    /// One of these overloads.
    OneOf(Vec<Member<'p>>),
    Constructor(Owner<'p>),
    /// A row of the method table, or one that the name of the method suggests.
    Row(Method),
    /// A method of collections, on a receiver of unknown type.
    PerhapsCollection,
    /// A method of a collection's companion.
    Companion,
    Release,
    /// A library function that runs its argument at most once, such as `Try` or `Future`.
    Control,
    /// A value, an operator or a local function.
    Other,
    Unknown,
}

#[derive(Clone)]
pub struct ResolvedCall<'p> {
    pub called: Called<'p>,
    pub receiver: Ty<'p>,
    /// The method is not run here, but made into a function.
    pub is_value: bool,
    /// For an operation of a DStream, the local handles that its functions capture.
    pub captured_handles: Vec<&'p str>,
}

pub type ResolvedCalls<'p> = FxHashMap<*const Expr, ResolvedCall<'p>>;
