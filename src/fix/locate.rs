//! Finds things by position: the expressions around a span, its block, and what the graph has within it.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Planner;
use crate::ir::{NodeId, Op, Throws, Var};
use crate::source::Span;
use crate::syntax::is_word_byte;
use crate::syntax::tree::{BlockStyle, Expr, Kind};

/// A list of statements that a fix may add to.
pub struct Body<'p> {
    pub statements: Vec<&'p Expr>,
    pub container: Container,
    /// The first and the last statement that mention each word.
    mentions: FxHashMap<&'p str, (usize, usize)>,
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

    /// The first and the last statement that mention `name`.
    pub fn uses(&self, name: &str) -> (usize, usize) {
        self.mentions.get(name).copied().unwrap_or((0, self.statements.len() - 1))
    }
}

/// The nodes that bound a fix, each list in the order of the source.
pub struct Landmarks<'p> {
    risks: Vec<(usize, NodeId)>,
    stops: Vec<usize>,
    /// The subjects that each node releases, that each variable has held, and that each assignment replaces.
    pub released_at: FxHashMap<NodeId, Vec<usize>>,
    pub held_in: FxHashMap<Var, Vec<usize>>,
    pub replaced_at: FxHashMap<NodeId, Vec<usize>>,
    /// By their first statement.
    bodies: RefCell<FxHashMap<*const Expr, Rc<Body<'p>>>>,
}

impl<'p> Landmarks<'p> {
    pub fn of(planner: &Planner<'_, 'p>) -> Self {
        let nodes = || planner.analysed.graph.nodes.iter().enumerate();
        let is_risk = |node: &crate::ir::Node| {
            node.throws != Throws::No || matches!(node.op, Op::Jump(_) | Op::Run(..))
        };
        let mut risks: Vec<_> =
            nodes().filter(|(_, node)| is_risk(node)).map(|(id, node)| (node.span.end, id)).collect();
        let mut stops: Vec<_> = nodes()
            .filter(|(_, node)| matches!(node.op, Op::Stop))
            .map(|(_, node)| node.span.start)
            .collect();
        risks.sort_unstable();
        stops.sort_unstable();
        let (released_at, held_in, replaced_at, bodies) = Default::default();
        let mut landmarks = Landmarks { risks, stops, released_at, held_in, replaced_at, bodies };
        for (index, subject) in planner.analysed.subjects.iter().enumerate() {
            subject
                .outcome
                .releases
                .keys()
                .for_each(|&node| landmarks.released_at.entry(node).or_default().push(index));
            subject
                .outcome
                .names
                .iter()
                .for_each(|&(var, _)| landmarks.held_in.entry(var).or_default().push(index));
            subject
                .outcome
                .replaced
                .keys()
                .for_each(|&node| landmarks.replaced_at.entry(node).or_default().push(index));
        }
        landmarks
    }
}

impl<'p> Planner<'_, 'p> {
    /// The expressions that contain `span`, outermost first.
    pub(super) fn ancestors(&self, span: Span) -> Vec<&'p Expr> {
        let top = &self.analysed.graph.body;
        let mut next =
            top[..top.partition_point(|statement| statement.span.start <= span.start)].last().copied();
        let mut chain = Vec::new();
        while let Some(expr) = next.take().filter(|expr| expr.span.contains(span)) {
            chain.push(expr);
            match &expr.kind {
                Kind::Block(block) => {
                    next = block.statements
                        [..block.statements.partition_point(|one| one.span.start <= span.start)]
                        .last()
                }
                _ => expr.each_child(&mut |child| {
                    next = next.or(Some(child).filter(|child| child.span.contains(span)))
                }),
            }
        }
        chain
    }

    /// The body in which the last of `chain` is a statement, or would be if it had braces.
    pub(super) fn body_of(&self, chain: &[&'p Expr]) -> Option<Rc<Body<'p>>> {
        let (&statement, outer) = chain.split_last()?;
        let graph = &self.analysed.graph;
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
        let mut bodies = self.landmarks().bodies.borrow_mut();
        let body = bodies.entry(first).or_insert_with(|| {
            let statements = match (container, outer.last().map(|parent| &parent.kind)) {
                (Container::Members, _) => graph.body.clone(),
                (Container::Braces | Container::Indentation, Some(Kind::Block(block))) => {
                    block.statements.iter().collect()
                }
                _ => vec![statement],
            };
            Rc::new(Body { mentions: self.mentions(&statements), statements, container })
        });
        Some(Rc::clone(body))
    }

    /// Words in strings count, since they may be interpolated. Those after a dot do not.
    fn mentions(&self, statements: &[&'p Expr]) -> FxHashMap<&'p str, (usize, usize)> {
        let mut mentions = FxHashMap::default();
        for (index, statement) in statements.iter().enumerate() {
            let text = self.file.slice(statement.span);
            let paths =
                text.split(|c: char| c == '$' || (c.is_ascii() && !is_word_byte(c as u8) && c != '.'));
            for word in paths.filter_map(|path| path.split('.').next()) {
                mentions.entry(word).or_insert((index, index)).1 = index;
            }
        }
        mentions
    }

    pub(super) fn has_stop(&self, span: Span) -> bool {
        let stops = &self.landmarks().stops;
        stops.get(stops.partition_point(|&stop| stop < span.start)).is_some_and(|&stop| stop < span.end)
    }

    /// Where the first job, failure or jump within `span` ends.
    pub(super) fn first_risk(&self, span: Span) -> Option<usize> {
        let (risks, nodes) = (&self.landmarks().risks, &self.analysed.graph.nodes);
        let within = risks[risks.partition_point(|&(end, _)| end <= span.start)..]
            .iter()
            .take_while(|&&(end, _)| end <= span.end);
        within
            .into_iter()
            .find(|&&(_, id)| nodes[id].throws != Throws::WithCallee || self.analyzer.may_throw(&nodes[id]))
            .map(|&(end, _)| end)
    }

    /// Nothing uses the value of the last of `chain`.
    pub(super) fn is_discarded(&self, chain: &[&'p Expr]) -> bool {
        for (depth, pair) in chain.windows(2).enumerate().rev() {
            let is = |other: &Expr| std::ptr::eq(other, pair[1]);
            match &pair[0].kind {
                Kind::Block(block) if !block.statements.last().is_some_and(is) => return true,
                Kind::While { .. } | Kind::If { otherwise: None, .. } => return true,
                Kind::Try(attempt) if attempt.finally.as_ref().is_some_and(is) => return true,
                Kind::Lambda(_) => {
                    return chain[..depth].iter().rev().find_map(|outer| {
                        if let Kind::Call(call) = &outer.kind { Some(call.name == "foreach") } else { None }
                    }) == Some(true);
                }
                Kind::Call(call) => return call.name == "breakable",
                Kind::Block(_) | Kind::If { .. } | Kind::Match { .. } | Kind::Try(_) => {}
                _ => return false,
            }
        }
        let graph = &self.analysed.graph;
        graph.function.map_or(graph.body.len() > 1 || graph.initializer, |function| {
            function.result.as_ref().is_some_and(|ty| ty.name == "Unit")
                || (function.name.is_empty() && !graph.keeps_result)
        })
    }
}
