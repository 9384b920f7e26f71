//! Chooses the statements that go inside the `try`, so that every name stays in scope where it is used.

use std::ops::Range;

use super::{Unwritable, Writer};
use crate::fix::locate::{Body, Container};
use crate::index::mentions;
use crate::source::Span;
use crate::syntax::tree::{Binder, Expr, Kind};

/// A `try` takes in so many more lines, for the sake of a name, before another shape is preferred.
const SHORT_TAIL: usize = 8;

pub enum Shape<'p> {
    /// No statement needs covering: the release goes after this one.
    After(usize),
    /// `try { statements } finally …`
    Statements(Range<usize>),
    /// `val x = try value finally …`, or `f(try value finally …)`: a statement, and the part of it.
    Value(&'p Expr, &'p Expr),
    /// `val (x, y) = try { statements; (x, y) } finally …`
    Names(Range<usize>, Vec<&'p str>),
}

/// Later statements may use it without naming it.
fn is_ambient(statement: &Expr, text: &str) -> bool {
    matches!(statement.kind, Kind::Import(_) | Kind::TypeAlias(..))
        || matches!(&statement.kind, Kind::Let(binding) if binding.modifiers.implicit)
        || text.starts_with("implicit ")
}

impl<'p> Writer<'_, 'p> {
    /// The best shape that covers `needed`, but for the statements that are `gone`. The last use ends at `uses`.
    pub(super) fn shape(
        &self,
        body: &Body<'p>,
        needed: Range<usize>,
        gone: &[Span],
        uses: usize,
    ) -> Result<Shape<'p>, Unwritable> {
        let span = body.statements[needed.start.min(body.statements.len() - 1)].span;
        self.best_shape(body, needed, gone, uses)
            .ok_or(Unwritable::new(span, "every `try` would take in a class, a tail call or a `stop()`"))
    }

    fn best_shape(
        &self,
        body: &Body<'p>,
        needed: Range<usize>,
        gone: &[Span],
        uses: usize,
    ) -> Option<Shape<'p>> {
        let span = |range: &Range<usize>| {
            body.statements[range.start].span.cover(body.statements[range.end - 1].span)
        };
        let Some(last) = needed.clone().rfind(|&index| !gone.contains(&body.statements[index].span)) else {
            return Some(Shape::After(needed.start.checked_sub(1)?));
        };
        let risky = self.code.first_risk(span(&needed)).map_or(last, |end| body.index_at(end - 1).min(last));
        let whole = self.closed(body, needed.clone());
        let extra =
            |range: &Range<usize>| self.source.line(span(range).end) - self.source.line(span(&needed).end);
        let value = (risky == last).then(|| self.wrappable(body.statements[last], uses)).flatten();
        match whole {
            Some(range) if range.end == needed.end => Some(Shape::Statements(range)),
            _ if last == needed.start && value.is_some() => value,
            Some(range) if extra(&range) <= SHORT_TAIL => Some(Shape::Statements(range)),
            _ if value.is_some() => value,
            _ => {
                let narrow = || self.closed(body, risky..needed.end);
                let names =
                    || self.exported(body, needed.clone()).or_else(|| self.exported(body, risky..needed.end));
                let is_near = |range: &Range<usize>| extra(range) <= SHORT_TAIL;
                let few_names =
                    || names().filter(|shape| matches!(shape, Shape::Names(_, names) if names.len() <= 2));
                narrow()
                    .filter(is_near)
                    .map(Shape::Statements)
                    .or_else(few_names)
                    .or_else(|| whole.or_else(narrow).map(Shape::Statements))
                    .or_else(names)
            }
        }
    }

    /// It stops the context, or is a call that must stay in tail position.
    fn ends_try(&self, statement: &'p Expr) -> bool {
        let name = self.code.graph.function.map_or("", |function| &function.name);
        self.code.has_stop(statement.span)
            || (!name.is_empty()
                && mentions(self.file.slice(statement.span), name).next().is_some()
                && has_tail_call(statement, name))
    }

    fn can_enter(&self, body: &Body<'p>, index: usize, first: usize) -> bool {
        let statement = body.statements[index];
        let names = statement.defined_names();
        let stays = match statement.kind {
            Kind::Class(_) => true,
            Kind::Def(_) | Kind::Let(_) if body.container == Container::Members => true,
            // An earlier statement may call a later `def`.
            Kind::Def(_) => names
                .iter()
                .any(|name| self.mentions(body).of_name(name).is_some_and(|uses| uses.first < first)),
            _ => false,
        };
        // The text of a class may have other members between the statements.
        let is_adjacent = index == first || body.container != Container::Members || {
            let gap = Span::new(body.statements[index - 1].span.end, statement.span.start);
            crate::syntax::words(self.source.slice(gap)).next().is_none()
        };
        !stays && is_adjacent && !self.ends_try(statement)
    }

    /// `range`, lengthened until no later statement uses what it defines.
    fn closed(&self, body: &Body<'p>, mut range: Range<usize>) -> Option<Range<usize>> {
        let mut index = range.start;
        while index < range.end {
            let statement = body.statements[index];
            self.afford(statement.span, statement.span.len() / 2)
                .ok()
                .filter(|()| self.can_enter(body, index, range.start))?;
            let used_until = statement
                .defined_names()
                .into_iter()
                .map(|name| self.mentions(body).of_name(name).map_or(0, |uses| uses.last) + 1)
                .max()
                .unwrap_or(0);
            range.end = if is_ambient(statement, self.source.slice(statement.span)) {
                body.statements.len()
            } else {
                range.end.max(used_until)
            };
            index += 1;
            // To go far costs time for each broadcast, and a fix that large is seldom the best.
            if range.len() > 2000 {
                return None;
            }
        }
        Some(range)
    }

    /// The value of a `val`; or the one argument of a tail call that can fail, if it has the last use.
    fn wrappable(&self, statement: &'p Expr, uses: usize) -> Option<Shape<'p>> {
        let value = match &statement.kind {
            Kind::Let(binding) if binding.binder != Binder::Lazy && !self.ends_try(statement) => {
                binding.value.as_ref()?
            }
            Kind::Call(call) if self.ends_try(statement) => {
                let value = &call
                    .arguments()
                    .find(|argument| argument.value.span.contains(Span::at(uses)) && !argument.spread)?
                    .value;
                let is_evaluated = value.as_call().is_some()
                    && self.code.first_risk(statement.span.up_to(value.span.start)).is_none();
                is_evaluated.then_some(value)?
            }
            _ => return None,
        };
        Some(Shape::Value(statement, value))
    }

    /// `range`, with the values that later statements use as its result.
    fn exported(&self, body: &Body<'p>, range: Range<usize>) -> Option<Shape<'p>> {
        let mut names = Vec::new();
        for index in range.clone() {
            let statement = body.statements[index];
            self.afford(statement.span, statement.span.len() / 2).ok().filter(|()| {
                self.can_enter(body, index, range.start)
                    && !is_ambient(statement, self.source.slice(statement.span))
            })?;
            for name in statement
                .defined_names()
                .into_iter()
                .filter(|name| self.mentions(body).of_name(name).map_or(0, |uses| uses.last) >= range.end)
            {
                let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase())
                    && name.chars().all(|c| c.is_alphanumeric() || c == '_');
                let is_quoted = self.source.slice(statement.span).contains('`');
                names.push(
                    (statement.binder() == Some(Binder::Val) && is_plain && !is_quoted).then_some(name)?,
                );
            }
        }
        (1..=8).contains(&names.len()).then_some(Shape::Names(range, names))
    }
}

/// The function `name` is called as the value of `statement`, or of a `return` in it.
fn has_tail_call(statement: &Expr, name: &str) -> bool {
    let mut tails = vec![statement];
    statement.walk(&mut |expr| {
        if let Kind::Return(Some(value)) = &expr.kind {
            tails.push(value);
        }
        true
    });
    while let Some(tail) = tails.pop() {
        match &tail.kind {
            Kind::Call(call) if matches!(call.name.as_str(), "&&" | "||") => {
                tails.extend(call.first_argument())
            }
            Kind::Call(call)
                if call.name == name
                    && call.receiver.as_ref().is_none_or(|receiver| matches!(receiver.kind, Kind::This)) =>
            {
                return true;
            }
            Kind::Block(block) => tails.extend(block.statements.last()),
            Kind::If { then, otherwise, .. } => {
                tails.extend([then].into_iter().chain(otherwise).map(|branch| &**branch))
            }
            Kind::Match { cases, .. } => tails.extend(cases.iter().map(|case| &case.body)),
            Kind::Try(attempt) if attempt.finally.is_none() => {
                tails.extend(attempt.cases.iter().map(|case| &case.body))
            }
            _ => {}
        }
    }
    false
}
