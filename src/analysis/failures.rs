//! Whether a call of one of the project's functions can throw.

use std::sync::Arc;

use super::analyzer::Analyzer;
use crate::ir::{Callee, Extent, Graph, Invoke, Jump, LocalEffects, Node, Op, Precision, Throws};
use crate::model::caches::Resource;
use crate::semantic::Member;

/// How a function is called. A getter fails only by a job or a `throw`; any other function by an unknown call too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Style {
    Getter,
    Call,
}

impl Style {
    fn of(invoke: &Invoke) -> Style {
        if invoke.is_selection { Style::Getter } else { Style::Call }
    }
}

/// The nodes whose failure leaves the function.
fn throwers<'g, 'p>(graph: &'g Graph<'p>) -> impl Iterator<Item = &'g Node<'p>> {
    graph.frames[0].throwers.iter().map(|&node| &graph.nodes[node])
}

fn throws_itself(graph: &Graph, style: Style) -> bool {
    graph.frames[0].jumps.iter().any(|&node| matches!(graph.nodes[node].op, Op::Jump(Jump::Throw)))
        || throwers(graph).any(|node| {
            node.throws == Throws::Yes && (style == Style::Call || matches!(node.op, Op::Run(..)))
        })
}

impl<'p> Analyzer<'p> {
    pub fn may_throw(&self, node: &Node<'p>) -> bool {
        match (node.throws, &node.op) {
            (Throws::WithCallee, Op::Invoke(invoke)) => {
                let style = Style::of(invoke);
                let overrides = || {
                    self.overrides_of(invoke).members.iter().map(|&it| Callee::Member(it)).collect::<Vec<_>>()
                };
                self.reaches_failure(&invoke.callee, style)
                    || (style == Style::Call
                        && overrides().into_iter().any(|it| self.reaches_failure(&it, style)))
            }
            (throws, _) => throws != Throws::No,
        }
    }

    /// Some path through `callee` ends in a failure.
    fn reaches_failure(&self, callee: &Callee<'p>, style: Style) -> bool {
        match *callee {
            Callee::Local(ref graph) => self.can_fail(graph, style),
            Callee::Member(method) => self.program.throwing.get(
                (method.id(), style),
                || false,
                || self.method_can_fail(method, style),
            ),
            Callee::Unknown => style == Style::Call,
        }
    }

    fn method_can_fail(&self, method: Member<'p>, style: Style) -> bool {
        let Some(typed) = self.inference().body_of(method) else { return style == Style::Call };
        // All checks share the answer, so it must not depend on the resource or on the factories found so far.
        let plain =
            Analyzer::new(Arc::clone(&self.program), self.own, Resource::Broadcast).knowing(Arc::default());
        let unit = plain.lower(&typed, &LocalEffects::default(), Extent::Broadcasts, Precision::Failures);
        self.can_fail(&unit.graph, style)
    }

    fn can_fail(&self, graph: &Graph<'p>, style: Style) -> bool {
        let calls_one = |node: &Node<'p>| match &node.op {
            Op::Invoke(invoke) if node.throws == Throws::WithCallee => {
                self.reaches_failure(&invoke.callee, Style::of(invoke))
            }
            _ => false,
        };
        throws_itself(graph, style) || throwers(graph).any(calls_one)
    }
}
