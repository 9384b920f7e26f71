//! Says which of the graph's variables an expression names or captures. Nothing here emits a node.

mod captures;
mod constants;
mod implicits;
mod places;

pub use captures::Captures;

use super::Callees;
use super::scopes::Scopes;
use super::variables::Variables;
use crate::infer::{Inference, Typed};
use crate::semantic::{Member, Owner, Symbols};

/// A view of all that is in scope at one point of a function.
#[derive(Clone, Copy)]
pub struct Resolver<'r, 'p> {
    pub callees: &'r dyn Callees<'p>,
    pub owner: Owner<'p>,
    pub typed: &'r Typed<'p>,
    pub scopes: &'r Scopes<'r, 'p>,
    pub variables: &'r Variables<'p>,
}

impl<'r, 'p> Resolver<'r, 'p> {
    pub fn inference(self) -> &'r Inference<'p> {
        self.callees.inference()
    }

    pub fn symbols(self) -> &'r Symbols<'p> {
        &self.inference().symbols
    }

    /// What the classes around this code define or inherit under `name`.
    pub fn own_members(self, name: &str) -> Vec<Member<'p>> {
        self.symbols().enclosing_members(self.owner, name)
    }
}
