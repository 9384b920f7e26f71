//! Questions about code that gets no graph at the point where it is met: a closure, or the body of a callee.
//!
//! Each is answered from the tree and from resolved names. None emits a node.

mod classes;
mod closures;
mod procedures;
mod taint;

pub use classes::{members_reached, used_by_initializer};
pub use closures::{handles_broadcasts, has_release, released_by, runs_on_driver};
pub use procedures::{Ending, Wrapper, ending, returns_new_object};
pub use taint::{Side, Source, trace};

use super::resolve::Signature;
use crate::semantic::{Member, Owner, Symbols, Term};
use crate::syntax::tree::{Call, Expr, Function, Kind};

/// A question follows calls of the project's functions so deep. Past that, a callee is unknown.
const MAX_CALLS: usize = 4;

/// What `name` or `Object.name` means in `owner`, where no local is in the way.
fn static_term<'p>(symbols: &Symbols<'p>, owner: Owner<'p>, call: &'p Call) -> Option<Term<'p>> {
    let at = call.name_span.start;
    match call.receiver.as_ref().map(|receiver| &receiver.kind) {
        None | Some(Kind::This) => Some(symbols.resolve_term(owner, at, &call.name)),
        Some(Kind::Name(object)) if crate::model::guesses::names_object(object) => {
            Some(symbols.select(&symbols.resolve_term(owner, at, object), &call.name))
        }
        Some(_) => None,
    }
}

/// The one method among `members` that a call with so many arguments can mean.
fn only_method(members: Vec<Member<'_>>, arity: usize) -> Option<Member<'_>> {
    let accepts = |member: &Member| Signature::of_method(*member).is_some_and(|it| it.accepts(arity));
    let mut fitting = members.into_iter().filter(accepts);
    let first = fitting.next()?;
    fitting.next().is_none().then_some(first)
}

/// The method of the project that `call`, in `owner`, calls without a receiver or on an object.
fn static_callee<'p>(symbols: &Symbols<'p>, owner: Owner<'p>, call: &'p Call) -> Option<Member<'p>> {
    let Term::Members(_, members) = static_term(symbols, owner, call)? else { return None };
    only_method(members, call.arity())
}

/// Each argument of `call`, with the name of the parameter of `function` that takes it.
fn bound_arguments<'p>(owner: Owner<'p>, function: &'p Function, call: &'p Call) -> Vec<(&'p str, &'p Expr)> {
    let signature = Signature::new(owner, function);
    let bound = |(position, argument): (_, &'p crate::syntax::tree::Argument)| {
        Some((function.parameters[signature.parameter(position)?].name(), &argument.value))
    };
    super::resolve::positioned(&call.lists).filter_map(bound).collect()
}

/// The last statement of `expr`, inside any blocks.
fn tail(mut expr: &Expr) -> &Expr {
    while let Kind::Block(block) = &expr.peeled().kind
        && let Some(last) = block.statements.last()
    {
        expr = last;
    }
    expr.peeled()
}
