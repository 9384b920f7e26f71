//! Chooses the statements that go inside the `try`, so that every name stays in scope where it is used.

use std::ops::Range;

use super::scope::is_ambient;
use super::{Unwritable, Writer};
use crate::fix::locate::Body;
use crate::source::Span;
use crate::syntax::tree::{Binder, Expr, Kind};

/// A `try` takes in so many more lines, for the sake of a name, before another shape is preferred.
const SHORT_TAIL: usize = 8;
/// To go further costs time for each broadcast, and a fix that large is seldom the best.
const MAX_STATEMENTS: usize = 2000;
const MAX_RESULTS: usize = 8;

pub enum Shape<'p> {
    /// No statement needs covering: the release goes after this one.
    After(usize),
    /// `try { statements } finally …`
    Statements(Range<usize>),
    /// `val x = try value finally …`: the statement, and its value.
    Value(&'p Expr, &'p Expr),
    /// `val (x, y) = try { statements; (x, y) } finally …`
    Names(Range<usize>, Results<'p>),
}

/// What a `try` gives to the statements after it.
pub struct Results<'p> {
    pub binder: Binder,
    pub names: Vec<&'p str>,
}

impl<'p> Writer<'_, 'p> {
    /// The best shape that covers `needed`, but for the statements that are `gone`.
    pub(super) fn shape(
        &self,
        body: &Body<'p>,
        needed: Range<usize>,
        gone: &[Span],
    ) -> Result<Shape<'p>, Unwritable> {
        let span = |range: &Range<usize>| {
            body.statements[range.start].span.cover(body.statements[range.end - 1].span)
        };
        let Some(last) = needed.clone().rfind(|&index| !gone.contains(&body.statements[index].span)) else {
            return needed.start.checked_sub(1).map(Shape::After).ok_or(Unwritable::layout(body.span()));
        };
        let risky = self.code.first_risk(span(&needed)).map_or(last, |end| body.index_at(end - 1).min(last));
        let whole = self.closed(body, needed.clone());
        // A `try` that runs on over the next broadcast would have that one's `try` inside it.
        let nests = |range: &Range<usize>| self.code.has_site(Span::new(span(&needed).end, span(range).end));
        let is_near = |range: &Range<usize>| {
            self.source.line(span(range).end) - self.source.line(span(&needed).end) <= SHORT_TAIL
                && !nests(range)
        };
        let value = if risky == last { self.wrappable(body, last) } else { None };
        match (whole, value) {
            (Ok(range), _) if range.end == needed.end => Ok(Shape::Statements(range)),
            (_, Some(value)) if last == needed.start => Ok(value),
            (Ok(range), _) if is_near(&range) => Ok(Shape::Statements(range)),
            (_, Some(value)) => Ok(value),
            (whole, None) => {
                let narrow = self.closed(body, risky..needed.end);
                if let Some(range) = narrow.as_ref().ok().filter(|range| is_near(range)) {
                    return Ok(Shape::Statements(range.clone()));
                }
                let names =
                    self.exported(body, needed.clone()).or_else(|| self.exported(body, risky..needed.end));
                match (whole.or(narrow), names) {
                    (Ok(range), Some((inner, results)))
                        if (results.names.len() > 2 && !nests(&range))
                            || self.repeats_results(body, inner.start..last + 1, &results) =>
                    {
                        Ok(Shape::Statements(range))
                    }
                    (_, Some((range, results))) => Ok(Shape::Names(range, results)),
                    (range, None) => range.map(Shape::Statements),
                }
            }
        }
    }

    /// A `val (a, b) = try` around `range` would stand inside another, or around another, with the same names.
    fn repeats_results(&self, body: &Body<'p>, range: Range<usize>, results: &Results) -> bool {
        let gives_results = |statement: &Expr| {
            let Kind::Let(binding) = &statement.kind else { return false };
            binding.value.as_ref().is_some_and(|value| matches!(value.peeled().kind, Kind::Try(_)))
                && statement.defined_names().iter().any(|name| results.names.contains(name))
        };
        // The `try` of a last statement that has all the results becomes the value itself.
        let is_value = body.statements[range.end - 1].defined_names() == results.names;
        let inside = &body.statements[range.start..range.end - usize::from(is_value)];
        let around = self.code.scopes(body.span());
        let around = around.iter().filter(|scope| scope.span != body.span());
        inside.iter().chain(around).any(|statement| gives_results(statement))
    }

    /// `range`, lengthened until no later statement uses what it defines.
    pub(super) fn closed(
        &self,
        body: &Body<'p>,
        mut range: Range<usize>,
    ) -> Result<Range<usize>, Unwritable> {
        let (mut index, mentions) = (range.start, self.mentions(body));
        while index < range.end {
            let statement = body.statements[index];
            self.afford(statement.span, statement.span.len() / 2)?;
            self.can_enter(body, index, range.start)?;
            let uses = statement.defined_names().into_iter().filter_map(|name| mentions.of_name(name));
            range.end = match is_ambient(statement) {
                true => body.statements.len(),
                false => uses.map(|uses| uses.last + 1).fold(range.end, usize::max),
            };
            index += 1;
            if range.len() > MAX_STATEMENTS {
                return Err(Unwritable::new(statement.span, "the `try` would be too long"));
            }
        }
        Ok(range)
    }

    /// The shape in which the `try` is the value of the `val` at `index`.
    fn wrappable(&self, body: &Body<'p>, index: usize) -> Option<Shape<'p>> {
        let statement = body.statements[index];
        self.can_be_tried(body, index).ok()?;
        Some(Shape::Value(statement, self.own_value(statement)?))
    }

    /// `range`, and the values that later statements use as its result.
    fn exported(&self, body: &Body<'p>, range: Range<usize>) -> Option<(Range<usize>, Results<'p>)> {
        let mentions = self.mentions(body);
        let (mut binder, mut names) = (None, Vec::new());
        for index in range.clone() {
            let statement = body.statements[index];
            self.afford(statement.span, statement.span.len() / 2).ok()?;
            self.can_enter(body, index, range.start).ok()?;
            if is_ambient(statement) {
                return None;
            }
            let is_used_later =
                |name: &&str| mentions.of_name(name).is_some_and(|uses| uses.last >= range.end);
            for name in statement.defined_names().into_iter().filter(is_used_later) {
                let is_alike = *binder.get_or_insert(statement.binder()?) == statement.binder()?;
                if !is_alike || names.len() == MAX_RESULTS || !self.can_export(body, &range, index, name) {
                    return None;
                }
                names.push(name);
            }
        }
        let dependent = self.path_dependent(body, &range)?;
        if names.iter().any(|name| dependent.contains(name)) {
            return None;
        }
        // The new `val` would stand between a call in the range and a `def` after it.
        if mentions.is_crossed(range.end) {
            return None;
        }
        Some((range, Results { binder: binder?, names }))
    }
}
