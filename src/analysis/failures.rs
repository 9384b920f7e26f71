//! Whether a call of one of the project's functions can throw.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::analyzer::Analyzer;
use crate::ir::{Callee, Graph, Invoke, Jump, Node, Op, Throws};

/// The search visits so many functions. Past that, the call is taken to throw.
const MAX_FUNCTIONS: usize = 256;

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
                self.reaches_failure(invoke.callee.clone(), style)
                    || (style == Style::Call
                        && overrides().into_iter().any(|it| self.reaches_failure(it, style)))
            }
            (throws, _) => throws != Throws::No,
        }
    }

    /// Searches the functions that `callee` calls, nearest first. Only a finished search is remembered.
    fn reaches_failure(&self, callee: Callee<'p>, style: Style) -> bool {
        let (mut todo, mut seen, mut first) = (VecDeque::from([(callee, style)]), FxHashSet::default(), None);
        while let Some((callee, style)) = todo.pop_front() {
            let throws = match self.graph_of(&callee) {
                None => style == Style::Call,
                Some(_) if seen.len() >= MAX_FUNCTIONS => return true,
                Some(graph) => {
                    let key = (Rc::as_ptr(&graph), style);
                    first = first.or(Some(key));
                    let known = self.throwing.borrow().get(&key).copied();
                    if known.is_none() && seen.insert(key) {
                        todo.extend(throwers(&graph).filter_map(|node| match &node.op {
                            Op::Invoke(invoke) if node.throws == Throws::WithCallee => {
                                Some((invoke.callee.clone(), Style::of(invoke)))
                            }
                            _ => None,
                        }));
                    }
                    known.unwrap_or_else(|| throws_itself(&graph, style))
                }
            };
            if throws {
                self.throwing.borrow_mut().extend(first.map(|key| (key, true)));
                return true;
            }
        }
        self.throwing.borrow_mut().extend(seen.into_iter().map(|key| (key, false)));
        false
    }
}
