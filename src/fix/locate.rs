//! Finds things by position: the expressions around a span, its block, and what the graph has within it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::Analyzer;
use crate::ir::{Callee, Graph, Node, NodeId, Op, Throws};
use crate::source::Span;
use crate::syntax::File;
use crate::syntax::tree::{BlockStyle, Case, Expr, Kind};

/// A list of statements that a fix may add to.
pub struct Body<'p> {
    pub statements: Vec<&'p Expr>,
    pub container: Container,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Braces,
    /// Scala 3 without braces.
    Indentation,
    /// A lone expression: it needs braces to take a second statement.
    Nothing,
    /// The body of an `App`, a class or a script. Its definitions must stay where they are.
    Members,
}

impl<'p> Body<'p> {
    pub fn span(&self) -> Span {
        self.statements[0].span.cover(self.statements[self.statements.len() - 1].span)
    }

    /// The statement that holds `offset`, or else the last before it.
    pub fn index_at(&self, offset: usize) -> usize {
        self.statements.partition_point(|statement| statement.span.start <= offset).saturating_sub(1)
    }
}

/// Answers questions about positions in one function.
pub struct Locator<'s, 'p> {
    pub graph: &'s Graph<'p>,
    file: &'p File,
    analyzer: &'s Analyzer<'p>,
    /// Where each node that may throw or jump ends, in the order of the source.
    risks: OnceCell<Vec<(usize, NodeId)>>,
    /// Where each `stop()` starts, in the order of the source.
    stops: OnceCell<Vec<usize>>,
    /// Where each broadcast is made, in the order of the source.
    sites: OnceCell<Vec<usize>>,
    /// The node of each call of a function that is not in the table.
    callees: OnceCell<FxHashMap<Span, NodeId>>,
    /// The key is a body's first statement.
    bodies: RefCell<FxHashMap<*const Expr, Rc<Body<'p>>>>,
}

impl<'s, 'p> Locator<'s, 'p> {
    pub fn new(file: &'p File, analyzer: &'s Analyzer<'p>, graph: &'s Graph<'p>) -> Self {
        let (risks, stops, sites, callees, bodies) = Default::default();
        Locator { graph, file, analyzer, risks, stops, sites, callees, bodies }
    }

    fn risks(&self) -> &[(usize, NodeId)] {
        self.risks.get_or_init(|| {
            let is_risk =
                |node: &Node| node.throws != Throws::No || matches!(node.op, Op::Jump(_) | Op::Run(..));
            let nodes = self.graph.nodes.iter().enumerate();
            let mut risks: Vec<_> =
                nodes.filter(|(_, node)| is_risk(node)).map(|(id, node)| (node.span.end, id)).collect();
            risks.sort_unstable();
            risks
        })
    }

    fn stops(&self) -> &[usize] {
        self.stops.get_or_init(|| {
            let stops = self.graph.nodes.iter().filter(|node| matches!(node.op, Op::Stop));
            let mut stops: Vec<_> = stops.map(|node| node.span.start).collect();
            stops.sort_unstable();
            stops
        })
    }

    /// The expressions that contain `span`, outermost first.
    pub fn ancestors(&self, span: Span) -> Vec<&'p Expr> {
        let top = &self.graph.body;
        descend(
            top[..top.partition_point(|statement| statement.span.start <= span.start)].last().copied(),
            span,
        )
    }

    /// The same, from the member of a class down, so with the function itself and any around it.
    pub fn scopes(&self, span: Span) -> Vec<&'p Expr> {
        let statements = self.file.item_at(span.start).map_or(&[][..], |item| self.file.statements(item));
        descend(last_from(statements, span), span)
    }

    /// What the graph calls for `expr`. A method of the table is not called.
    pub fn invoked(&self, expr: &Expr) -> Option<&'s Callee<'p>> {
        let callees = self.callees.get_or_init(|| {
            let calls =
                self.graph.nodes.iter().enumerate().filter(|(_, node)| matches!(node.op, Op::Invoke(_)));
            calls.map(|(id, node)| (node.span, id)).collect()
        });
        let node = *callees.get(&expr.span).or_else(|| callees.get(&expr.focus(self.file.text())))?;
        if let Op::Invoke(invoke) = &self.graph.nodes[node].op { Some(&invoke.callee) } else { None }
    }

    /// A broadcast is made within `span`.
    pub fn has_site(&self, span: Span) -> bool {
        let starts = self.sites.get_or_init(|| {
            let mut starts: Vec<_> = self.graph.sites.iter().map(|site| site.span.start).collect();
            starts.sort_unstable();
            starts
        });
        has_offset(starts, span)
    }

    /// The body in which the last of `chain` is a statement, or would be if it had braces.
    pub fn body_of(&self, chain: &[&'p Expr]) -> Option<Rc<Body<'p>>> {
        let (&statement, outer) = chain.split_last()?;
        let graph = self.graph;
        let is_indented = |expr: &&Expr| match &expr.kind {
            Kind::Block(block) => block.style == BlockStyle::Indented && block.statements.len() > 1,
            _ => false,
        };
        let is_braceless = || self.file.is_braceless() || outer.iter().any(is_indented);
        let (first, container) = match outer.last().map(|parent| &parent.kind) {
            Some(Kind::Block(block)) => match block.style {
                BlockStyle::Implied
                    if block.statements.len() > 1 && matches!(statement.kind, Kind::Let(_)) =>
                {
                    return None;
                }
                BlockStyle::Implied => (statement, Container::Nothing),
                BlockStyle::Indented | BlockStyle::AfterArrow if is_braceless() => {
                    (&block.statements[0], Container::Indentation)
                }
                BlockStyle::Indented => (statement, Container::Nothing),
                BlockStyle::Braces | BlockStyle::AfterArrow => (&block.statements[0], Container::Braces),
            },
            None if graph.function.is_none() && (graph.initializer || graph.body.len() > 1) => {
                (graph.body[0], Container::Members)
            }
            _ => (statement, Container::Nothing),
        };
        let mut bodies = self.bodies.borrow_mut();
        let body = bodies.entry(first).or_insert_with(|| {
            let statements = match (container, outer.last().map(|parent| &parent.kind)) {
                (Container::Members, _) => graph.body.clone(),
                (Container::Braces | Container::Indentation, Some(Kind::Block(block))) => {
                    block.statements.iter().collect()
                }
                _ => vec![statement],
            };
            Rc::new(Body { statements, container })
        });
        Some(Rc::clone(body))
    }

    pub fn has_stop(&self, span: Span) -> bool {
        has_offset(self.stops(), span)
    }

    /// A `return`, a `throw` or a `break` ends within `span`.
    pub fn has_jump(&self, span: Span) -> bool {
        self.risks_within(span).iter().any(|&(_, id)| matches!(self.graph.nodes[id].op, Op::Jump(_)))
    }

    fn risks_within(&self, span: Span) -> &[(usize, NodeId)] {
        let after = |offset| self.risks().partition_point(|&(end, _)| end <= offset);
        &self.risks()[after(span.start)..after(span.end.max(span.start))]
    }

    /// Where the first job, failure or jump within `span` ends.
    pub fn first_risk(&self, span: Span) -> Option<usize> {
        let nodes = &self.graph.nodes;
        self.risks_within(span)
            .iter()
            .find(|&&(_, id)| nodes[id].throws != Throws::WithCallee || self.analyzer.may_throw(&nodes[id]))
            .map(|&(end, _)| end)
    }

    /// Nothing uses the value of the last of `chain`. In Scala 2, even an `if` with no `else` gives its branch's.
    pub fn is_discarded(&self, chain: &[&'p Expr]) -> bool {
        // The project's own method of that name may do anything with a result.
        let is_argument_of = |name: &str, depth: usize| {
            let outer = chain[..depth].iter().rfind(|outer| !matches!(outer.kind, Kind::Block(_)));
            outer.is_some_and(|outer| {
                !matches!(self.invoked(outer), Some(Callee::Member(_) | Callee::Local(_)))
                    && matches!(&outer.kind, Kind::Call(call) if call.name == name
                        && call.arguments().any(|it| it.value.span.contains(chain[depth].span)))
            })
        };
        for (depth, pair) in chain.windows(2).enumerate().rev() {
            let is = |other: &Expr| std::ptr::eq(other, pair[1]);
            let is_arm = |cases: &[Case]| cases.iter().any(|case| is(&case.body));
            match &pair[0].kind {
                Kind::Block(block) if !block.statements.last().is_some_and(is) => return true,
                Kind::While { body, .. } => return is(body),
                Kind::Try(attempt) if attempt.finally.as_ref().is_some_and(is) => return true,
                Kind::Lambda(_) => return is_argument_of("foreach", depth),
                Kind::Call(_) => return is_argument_of("breakable", depth + 1),
                Kind::Block(_) => {}
                Kind::If { condition, .. } if !is(condition) => {}
                Kind::Match { cases, .. } if is_arm(cases) => {}
                Kind::Try(attempt) if is(&attempt.body) || is_arm(&attempt.cases) => {}
                _ => return false,
            }
        }
        let graph = self.graph;
        // The type of a lambda's result may choose an overload, as it does for `foreachBatch`.
        graph.function.map_or(graph.body.len() > 1 || graph.initializer, |function| {
            function.result.as_ref().is_some_and(|ty| ty.name == "Unit")
        })
    }
}

/// One of the sorted `offsets` lies within `span`.
fn has_offset(offsets: &[usize], span: Span) -> bool {
    offsets
        .get(offsets.partition_point(|&offset| offset < span.start))
        .is_some_and(|&offset| offset < span.end)
}

/// The last of `statements` that starts no later than `span`.
fn last_from(statements: &[Expr], span: Span) -> Option<&Expr> {
    statements[..statements.partition_point(|statement| statement.span.start <= span.start)].last()
}

/// `next` and its descendants that contain `span`, outermost first.
fn descend(mut next: Option<&Expr>, span: Span) -> Vec<&Expr> {
    let mut chain = Vec::new();
    while let Some(expr) = next.take().filter(|expr| expr.span.contains(span)) {
        chain.push(expr);
        match &expr.kind {
            Kind::Block(block) => next = last_from(&block.statements, span),
            _ => expr.each_child(&mut |child| {
                next = next.or(Some(child).filter(|child| child.span.contains(span)))
            }),
        }
    }
    chain
}
