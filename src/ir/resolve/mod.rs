//! Decides what a name or a call is, as a value. Nothing here emits a node or changes a variable.
//!
//! Each answer comes from [`crate::semantic`] and the method table first, and from [`crate::model::guesses`] last.

mod calls;
mod captures;
mod constants;
mod implicits;
mod imports;
mod names;
mod overloads;
mod site;
mod untyped;

pub use calls::Target;
pub use captures::Captures;
pub use imports::Imported;
pub use names::{Head, step_to};
pub use overloads::{Position, Signature, positioned};
pub use site::CallSite;

use super::scopes::Scopes;
use super::variables::Variables;
use super::{Callees, Ty};
use crate::semantic::{Owner, Symbols};
use crate::syntax::tree::Type;

/// A view of all that is in scope at one point of a function.
#[derive(Clone, Copy)]
pub struct Resolver<'r, 'p> {
    pub callees: &'r dyn Callees<'p>,
    pub owner: Owner<'p>,
    pub scopes: &'r Scopes<'p>,
    pub variables: &'r Variables<'p>,
}

impl<'r, 'p> Resolver<'r, 'p> {
    pub fn symbols(self) -> &'r Symbols<'p> {
        self.callees.symbols()
    }

    /// A type that is written in this function, if one is.
    pub fn written(self, ty: Option<&'p Type>) -> Ty<'p> {
        ty.map(|ty| Ty::written(self.symbols(), self.owner, ty)).unwrap_or_default()
    }
}
