//! Decides whether a field already holds a broadcast when a method assigns it.
//!
//! The method alone cannot tell: `def open() = table = sc.broadcast(…)` is right if it runs once.

use std::collections::BTreeSet;

use super::analyzer::Analyzer;
use super::verdict::Subject;
use crate::index::mentions;
use crate::ir::{Callees, Graph};
use crate::semantic::{Definition, Owner};
use crate::source::Span;
use crate::syntax::tree::{Call, Expr, Function, Kind, Literal};

pub fn is_assigned_again<'p>(
    analyzer: &Analyzer<'p>,
    owner: Owner<'p>,
    graph: &Graph<'p>,
    made: &Subject<'p>,
    field: &str,
) -> bool {
    let Some(site) = made.site.map(|site| &graph.sites[site]) else { return false };
    let (conditions, assigned) = guards(graph, site.span);
    // Someone else was given the new one, and may release it.
    let is_shared = made.outcome.exits.iter().any(|exit| exit.state.handed_on && !exit.state.failing)
        && made.outcome.exposed;
    if is_shared || conditions.iter().any(|condition| is_latch(condition, &assigned)) {
        return false;
    }
    let starts_full =
        analyzer.symbols().enclosing_members(owner, field).iter().any(|member| match member.definition {
            Definition::Let(binding) => binding
                .value
                .as_ref()
                .is_some_and(|value| value.as_call().is_some_and(|call| call.arity() > 0)),
            _ => false,
        });
    if graph.repeats(site) || starts_full {
        return true;
    }
    let Some(function) = graph.function.filter(|function| !graph.entry_point && !function.name.is_empty())
    else {
        return false;
    };
    // `if (table == null || stale)` lets a later call through.
    let is_refresh = |condition: &&Expr| {
        condition.as_call().is_some_and(|call| {
            call.name == "||"
                && call.receiver.iter().chain(call.first_argument()).any(|side| is_latch(side, &[field]))
        })
    };
    conditions.iter().any(is_refresh)
        || match times_called(owner, &function.name) {
            0 => is_meant_to_repeat(owner, function, field),
            times => times > 1,
        }
}

/// With no call in sight, all there is to go by is how the method is written: for several threads, or by its verb.
fn is_meant_to_repeat(owner: Owner, function: &Function, field: &str) -> bool {
    let file = owner.file;
    let is_volatile = file
        .items_defining(field)
        .iter()
        .any(|&item| file.slice(file.items()[item].span).starts_with("@volatile"));
    let verbs = ["refresh", "reload", "renew", "rebroadcast", "replace"];
    is_volatile
        || file.slice(function.span).contains("synchronized")
        || function.name == "update"
        || verbs.iter().any(|verb| function.name.to_lowercase().starts_with(verb))
}

/// The conditions of the `if`s that come before `span` or lie around it, and the names that the function assigns.
fn guards<'p>(graph: &Graph<'p>, span: Span) -> (Vec<&'p Expr>, Vec<&'p str>) {
    let (mut conditions, mut assigned) = (Vec::new(), Vec::new());
    for body in &graph.body {
        body.walk(&mut |expr| {
            match &expr.kind {
                Kind::If { condition, then, .. } if expr.span.start < span.start => {
                    let leaves =
                        || then.find(|part| matches!(part.kind, Kind::Return(_) | Kind::Throw(_))).is_some();
                    conditions.extend((expr.span.contains(span) || leaves()).then_some(&**condition));
                }
                Kind::Assign { target, .. } => assigned.extend(target.last_name()),
                _ => {}
            }
            true
        });
    }
    (conditions, assigned)
}

/// `!ready`, or `model == null`, where the function sets that name: it lets the function through once.
fn is_latch(condition: &Expr, assigned: &[&str]) -> bool {
    let is_assigned = |expr: &Expr| expr.last_name().is_some_and(|name| assigned.contains(&name));
    let Some((call, operand)) = condition.as_call().and_then(|call| Some((call, call.receiver.as_ref()?)))
    else {
        return is_assigned(condition);
    };
    match (call.name.as_str(), call.first_argument()) {
        ("unary_!" | "isEmpty" | "isDefined", None) => is_latch(operand, assigned),
        ("==" | "!=" | "eq" | "ne", Some(other)) => {
            other.as_literal() == Some(Literal::Null) && is_assigned(operand)
        }
        ("compareAndSet" | "getAndSet", _) => true,
        _ => is_assigned(condition),
    }
}

/// How often the file calls `name`; a call in a loop or in a lambda counts twice.
fn times_called(owner: Owner, name: &str) -> usize {
    let file = owner.file;
    let items: BTreeSet<_> = mentions(file.text(), name).filter_map(|at| file.item_at(at)).collect();
    // A receiver is one of `owner` if some line names both, as `val cache = new Cache` does.
    let is_instance = |receiver: &str| {
        let names_class = |line: &&str| mentions(line, owner.name()).next().is_some();
        file.text().lines().filter(names_class).any(|line| mentions(line, receiver).next().is_some())
    };
    let is_own = |call: &Call| {
        call.receiver.as_ref().is_none_or(|receiver| {
            matches!(receiver.kind, Kind::This)
                || (!owner.name().is_empty() && receiver.last_name().is_some_and(is_instance))
        })
    };
    let is_call = |expr: &Expr| {
        matches!(&expr.kind, Kind::Call(call) if call.name == name && is_own(call))
            || matches!(&expr.kind, Kind::Name(word) if word == name)
    };
    let mut times = 0;
    for statement in items.into_iter().flat_map(|item| file.statements(item)) {
        statement.walk(&mut |expr| {
            let repeats = matches!(expr.kind, Kind::While { .. } | Kind::Lambda(_));
            times += if repeats {
                2 * usize::from(expr.find(is_call).is_some())
            } else {
                usize::from(is_call(expr))
            };
            !repeats
        });
    }
    times
}
