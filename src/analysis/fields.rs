//! Decides whether a field already holds a broadcast when a method assigns it.
//!
//! The method alone cannot tell: `def open() = table = sc.broadcast(…)` is right if it runs once.

use super::analyzer::Analyzer;
use super::callers::{Again, is_nothing};
use super::verdict::Subject;
use crate::ir::{Graph, Place};
use crate::semantic::{Definition, Member, Owner, Term};
use crate::syntax::tree::{Expr, Kind};

/// Why the broadcast of `made` replaces another when it is put at `place`, which the source calls `field`.
pub fn assigned_again<'p>(
    analyzer: &Analyzer<'p>,
    owner: Owner<'p>,
    graph: &Graph<'p>,
    made: &Subject<'p>,
    (place, field): &(Place<'p>, &'p str),
) -> Option<Again<'p>> {
    let site = &graph.sites[made.site?];
    // Someone else was given the new one, and may release it.
    if made.outcome.exits.iter().any(|exit| exit.state.handed_on && !exit.state.failing)
        && made.outcome.exposed
    {
        return None;
    }
    let definition = match analyzer.symbols().resolve_term(owner, site.span.start, field) {
        Term::Members(_, members) => members.first().copied(),
        _ => None,
    };
    let class = definition.map_or(owner, |field| field.owner);
    analyzer.assigned_again(site.span, class, &place.path, definition.is_some_and(starts_full))
}

/// The field's initialiser is a call with arguments, so it is taken to give a broadcast.
fn starts_full(field: Member) -> bool {
    let Definition::Let(binding) = field.definition else { return false };
    let is_something = |argument: &Expr| !is_nothing(argument);
    binding.value.as_ref().is_some_and(|value| match &value.peeled().kind {
        Kind::Call(call) => call.first_argument().is_some_and(is_something),
        Kind::New(class) => class.arguments.first().is_some_and(|argument| is_something(&argument.value)),
        _ => false,
    })
}
