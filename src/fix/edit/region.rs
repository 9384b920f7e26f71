//! Chooses the statements that go inside the `try`, so that every name stays in scope where it is used.

use std::ops::Range;

use super::scope::is_ambient;
use super::{Unwritable, Writer};
use crate::fix::locate::Body;
use crate::source::Span;
use crate::syntax::tree::Expr;

/// A `try` takes in so many more lines, for the sake of a name, before another shape is preferred.
const SHORT_TAIL: usize = 8;
/// To go further costs time for each broadcast, and a fix that large is seldom the best.
const MAX_STATEMENTS: usize = 2000;
const MAX_RESULTS: usize = 8;

pub enum Shape<'p> {
    /// No statement needs covering: the release goes after this one.
    After(&'p Expr),
    /// `try { statements } finally …`
    Statements(Range<usize>),
    /// `val x = try value finally …`: the statement, and its value.
    Value(&'p Expr, &'p Expr),
    /// `val (x, y) = try { statements; (x, y) } finally …`
    Names(Range<usize>, Vec<&'p str>),
}

impl Shape<'_> {
    /// The code that is written anew.
    pub fn extent(&self, body: &Body) -> Span {
        match self {
            Shape::After(statement) | Shape::Value(statement, _) => statement.span,
            Shape::Statements(range) | Shape::Names(range, _) => span_of(body, range),
        }
    }
}

pub fn span_of(body: &Body, range: &Range<usize>) -> Span {
    body.statements[range.start].span.cover(body.statements[range.end - 1].span)
}

impl<'p> Writer<'_, 'p> {
    /// The best shape that covers `needed`, but for the statements that are `gone`.
    pub(super) fn shape(
        &self,
        body: &Body<'p>,
        needed: Range<usize>,
        gone: &[Span],
    ) -> Result<Shape<'p>, Unwritable> {
        let span = |range: &Range<usize>| span_of(body, range);
        let Some(last) = needed.clone().rfind(|&index| !gone.contains(&body.statements[index].span)) else {
            let previous = body.statements[..needed.start].last().copied();
            return previous.map(Shape::After).ok_or(Unwritable::layout(body.span()));
        };
        let risky = self.code.first_risk(span(&needed)).map_or(last, |end| body.index_at(end - 1).min(last));
        let whole = self.closed(body, needed.clone());
        // A `try` that runs on over the next broadcast would have that one's `try` inside it.
        let nests = |range: &Range<usize>| self.code.has_site(Span::new(span(&needed).end, span(range).end));
        let is_near = |range: &Range<usize>| {
            self.source.line(span(range).end) - self.source.line(span(&needed).end) <= SHORT_TAIL
                && !nests(range)
        };
        let statement = body.statements[last];
        let is_only_risk = risky == last && self.can_be_tried(body, last).is_ok();
        let value = if is_only_risk { self.own_value(statement) } else { None };
        match (&whole, value) {
            (Ok(range), _) if range.end == needed.end => return whole.map(Shape::Statements),
            (_, Some(value)) if last == needed.start => return Ok(Shape::Value(statement, value)),
            (Ok(range), _) if is_near(range) => return whole.map(Shape::Statements),
            (_, Some(value)) => return Ok(Shape::Value(statement, value)),
            (_, None) => {}
        }
        // The statements before the first one that can fail may stay outside.
        let narrow = self.closed(body, risky..needed.end);
        if narrow.as_ref().is_ok_and(is_near) {
            return narrow.map(Shape::Statements);
        }
        let names = self.exported(body, needed.clone()).or_else(|| self.exported(body, risky..needed.end));
        match (whole.or(narrow), names) {
            (Ok(range), Some((_, names))) if names.len() > 2 && !nests(&range) => {
                Ok(Shape::Statements(range))
            }
            (_, Some((range, names))) => Ok(Shape::Names(range, names)),
            (range, None) => range.map(Shape::Statements),
        }
    }

    /// `range`, lengthened until no later statement uses what it defines.
    fn closed(&self, body: &Body<'p>, mut range: Range<usize>) -> Result<Range<usize>, Unwritable> {
        let (mut index, mentions) = (range.start, self.mentions(body));
        while index < range.end {
            let statement = body.statements[index];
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

    /// `range`, and the names in it that later statements use, if those can be the value of a `try` around it.
    fn exported(&self, body: &Body<'p>, range: Range<usize>) -> Option<(Range<usize>, Vec<&'p str>)> {
        let (mentions, mut names) = (self.mentions(body), Vec::new());
        let is_used_later = |name: &&str| mentions.of_name(name).is_some_and(|uses| uses.last >= range.end);
        for index in range.clone() {
            let statement = body.statements[index];
            self.can_enter(body, index, range.start).ok()?;
            let results: Vec<_> = statement.defined_names().into_iter().filter(is_used_later).collect();
            if is_ambient(statement) || !results.iter().all(|name| self.can_export(statement, name)) {
                return None;
            }
            names.extend(results);
        }
        // The new `val` must not stand between a call in the range and a `def` after it.
        let fits = (1..=MAX_RESULTS).contains(&names.len()) && !mentions.is_crossed(range.end);
        (fits && self.keep_their_types(body, &range, &names)).then_some((range, names))
    }
}
