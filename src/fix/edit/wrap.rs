//! Writes the `try … finally` for a group of siblings.

use std::ops::Range;

use super::layout::Layout;
use super::region::{Results, Shape};
use super::removal::Removed;
use super::{Unwritable, Writer};
use crate::fix::locate::{Body, Container};
use crate::fix::plan::ReleasePlan;
use crate::source::{self, Edit, Span};
use crate::syntax::tree::{Binder, BlockStyle, Expr, Kind};

const LINE_WIDTH: usize = 100;

/// The parts of one fix.
pub struct TryParts<'d, 'p> {
    pub body: &'d Body<'p>,
    pub layout: Layout,
    /// The lines of the `finally`.
    pub finally: Vec<String>,
    /// The edits within the statements: the releases that are taken out.
    pub inner: Vec<Edit>,
    /// The statements that those edits delete.
    pub gone: &'d [Span],
}

impl TryParts<'_, '_> {
    pub fn on_one_line(&self) -> Option<String> {
        let is_simple = self.finally.iter().all(|line| !line.contains("//") && !line.contains('\n'));
        is_simple.then(|| match &self.finally[..] {
            [only] => format!(" finally {only}"),
            lines => format!(" finally {{ {} }}", lines.join("; ")),
        })
    }
}

impl<'p> Writer<'_, 'p> {
    /// The edits that release all of `siblings`, which stand in one body.
    pub(super) fn wrap(&self, siblings: &[ReleasePlan<'p>]) -> Result<Vec<Edit>, Unwritable> {
        let (body, start) = (&*siblings[0].body, siblings[siblings.len() - 1].start);
        let first = body.statements[start.min(body.statements.len() - 1)];
        let cramped = Unwritable::layout(first.span);
        self.check_place(first.span)?;
        let used_until = siblings.iter().map(|plan| plan.used_until).max().unwrap_or(0);
        let after_uses = body.statements.partition_point(|statement| statement.span.start < used_until);
        let needed = start..siblings.iter().map(|plan| plan.end).fold(start.max(after_uses), usize::max);
        let layout = self.layout(body, first);
        let removed = self.remove(&siblings.iter().flat_map(|plan| &plan.removals).collect::<Vec<_>>())?;
        let finally = self.finally_lines(siblings, &removed, &layout);
        let mut parts = TryParts { body, finally, layout, inner: removed.edits, gone: &removed.spans };
        let findings: usize = siblings.iter().map(|plan| plan.subjects.len()).sum();
        let mut edits = if let Some(edits) = self.reuse_try(&parts, siblings, &needed) {
            edits
        } else {
            let shape = self.shape(body, needed, &removed.spans)?;
            self.afford(first.span, findings * self.extent(body, &shape).len())?;
            let edit = self.write(&mut parts, shape).ok_or(cramped)?;
            parts.inner.into_iter().chain([edit]).collect()
        };
        edits.sort_by_key(|edit| edit.span);
        edits.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start).then_some(edits).ok_or(cramped)
    }

    /// Each release, in the order in which the author had them, with the comments that stood by it.
    fn finally_lines(&self, siblings: &[ReleasePlan<'p>], removed: &Removed, layout: &Layout) -> Vec<String> {
        let mut plans: Vec<_> = siblings.iter().collect();
        plans.sort_by_key(|plan| plan.removals.last().map_or(usize::MAX, |removal| removal.span().start));
        let (mut lines, mut comments) = (Vec::new(), removed.comments.clone());
        for plan in plans {
            let mut beside = Vec::new();
            for (_, above, rest) in comments.extract_if(.., |(span, ..)| {
                plan.removals.iter().any(|removal| span.contains(removal.span()))
            }) {
                lines.extend(above);
                beside.extend((!rest.is_empty()).then_some(rest));
            }
            let last = beside.pop().map(|comment| format!(" {comment}")).unwrap_or_default();
            lines.extend(beside);
            lines.push(format!("{}{last}", layout.shift(&plan.release, &layout.unit)));
        }
        lines
    }

    fn extent(&self, body: &Body, shape: &Shape) -> Span {
        match shape {
            Shape::After(index) => body.statements[*index].span,
            Shape::Value(statement, _) => statement.span,
            Shape::Statements(range) | Shape::Names(range, _) => {
                body.statements[range.start].span.cover(body.statements[range.end - 1].span)
            }
        }
    }

    /// The text of `span` after the inner edits that lie in it, which are used up.
    fn edited(&self, parts: &mut TryParts, span: Span) -> String {
        let inner: Vec<_> = parts.inner.extract_if(.., |edit| span.contains(edit.span)).collect();
        source::apply(self.source.text(), span, &inner)
    }

    fn write(&self, parts: &mut TryParts<'_, 'p>, shape: Shape<'p>) -> Option<Edit> {
        match shape {
            Shape::After(index) => {
                let statement = parts.body.statements[index].span;
                match self.rest_of_line(statement.end).filter(|_| !self.may_run_on(statement.end)) {
                    Some(end) if parts.body.container != Container::Nothing => Some(Edit::new(
                        Span::at(end),
                        parts.finally.iter().map(|line| parts.layout.line(0) + line).collect::<String>(),
                    )),
                    _ => parts.on_one_line().map(|_| {
                        Edit::new(Span::at(statement.end), format!("; {}", parts.finally.join("; ")))
                    }),
                }
            }
            Shape::Value(statement, value) => self.wrap_value(parts, statement, value),
            Shape::Statements(range) => self.wrap_statements(parts, range, None),
            Shape::Names(range, results) => self.wrap_statements(parts, range, Some(&results)),
        }
    }

    /// `code` keeps its meaning if it starts on the line of a new `{`. Scala 3 would take the block's indentation from
    /// its second line.
    fn may_follow_brace(&self, code: &str) -> bool {
        !code.contains('\n') || !self.file.shows_scala_3()
    }

    fn wrap_value(&self, parts: &mut TryParts<'_, 'p>, statement: &'p Expr, value: &'p Expr) -> Option<Edit> {
        let (text, line) = (self.edited(parts, value.span), self.source.line_span(value.span.start));
        let ends_line = value.span.end == statement.span.end
            && self.rest_of_line(value.span.end).is_some()
            && self.starts_line(statement.span.start);
        // A block on the next line would become an argument of a release that has no braces.
        let precedes_block = self.file.text()[value.span.end..].trim_start().starts_with('{');
        let short = parts.on_one_line().filter(|finally| {
            !ends_line
                || (!precedes_block
                    && parts.finally.len() == 1
                    && !text.contains('\n')
                    && line.len() + finally.len() + 4 <= LINE_WIDTH)
        });
        if let Some(finally) = short {
            if !self.may_follow_brace(&text) {
                return None;
            }
            let is_simple = matches!(value.peeled().kind, Kind::Call(_) | Kind::Name(_) | Kind::Text(..))
                && !text.starts_with(['(', '{']);
            return Some(Edit::new(
                value.span,
                if is_simple { format!("try {text}{finally}") } else { format!("try {{ {text} }}{finally}") },
            ));
        }
        let layout = &mut parts.layout;
        layout.indent = self.source.indentation(value.span.start).to_owned();
        let verbatim = self.has_xml(&[value]);
        let text = match &value.kind {
            Kind::Block(block) if block.style == BlockStyle::Braces && text.contains('\n') => {
                layout.braceless = false;
                format!("try {text}{}", layout.finally(&parts.finally))
            }
            _ if layout.braceless && !self.starts_line(value.span.start) => {
                let attempt = layout.shift(&layout.attempt(&text, verbatim, &parts.finally), &layout.unit);
                let equals = self.source.text()[..value.span.start].trim_end().len();
                return (!verbatim)
                    .then(|| Edit::new(Span::new(equals, value.span.end), layout.line(1) + &attempt));
            }
            _ => layout.attempt(&text, verbatim, &parts.finally),
        };
        ends_line.then(|| Edit::new(value.span, text))
    }

    fn wrap_statements(
        &self,
        parts: &mut TryParts<'_, 'p>,
        range: Range<usize>,
        results: Option<&Results>,
    ) -> Option<Edit> {
        let names = results.map_or(&[][..], |results| &results.names);
        let keyword =
            if results.is_some_and(|results| results.binder == Binder::Var) { "var" } else { "val" };
        let statements = &parts.body.statements[range.clone()];
        let code = statements[0].span.cover(statements[statements.len() - 1].span);
        let result = if names.len() == 1 { names[0].to_owned() } else { format!("({})", names.join(", ")) };
        let binding = if names.is_empty() { String::new() } else { format!("{keyword} {result} = ") };
        let Some(end) = self.end_of_own_lines(code) else {
            let span = parts.inner.iter().map(|edit| edit.span).fold(code, Span::cover);
            let text = self.edited(parts, span);
            let (lead, text) = text.split_at(text.len() - text.trim_start().len());
            let result = if names.is_empty() { String::new() } else { format!("; {result}") };
            if text.lines().last().unwrap_or_default().contains("//")
                || !self.may_follow_brace(text.trim_end())
            {
                return None;
            }
            let finally = parts.on_one_line()?;
            return Some(Edit::new(
                span,
                format!("{lead}{binding}try {{ {}{result} }}{finally}", text.trim_end()),
            ));
        };
        // Comments above the first statement go in with it.
        let previous = range.start.checked_sub(1).map(|index| parts.body.statements[index].span.end);
        let after_previous = previous.and_then(|end| self.rest_of_line(end)).filter(|&end| {
            crate::syntax::words(&self.source.text()[end..code.start]).next().is_none()
                && parts.body.container != Container::Members
        });
        let from = after_previous.unwrap_or_else(|| {
            self.source
                .line_span(self.source.line_span(code.start).start.saturating_sub(1))
                .end
                .min(code.start)
        });
        let needs_result = !names.is_empty() && !self.end_in_value(parts, statements, names);
        let text = self.edited(parts, Span::new(from, end));
        let layout = &parts.layout;
        let lead = &text[..text.len() - text.trim_start().len()];
        let lead = &lead[..lead.rfind('\n').map_or(0, |at| at + 1)];
        let mut text = text.trim().to_owned();
        if needs_result {
            text = format!("{text}{}{result}", layout.line(0));
        }
        let verbatim = self.has_xml(statements);
        let attempt = layout.attempt(&text, verbatim, &parts.finally);
        let attempt = match layout.braceless && !names.is_empty() {
            true => {
                format!("{}{}{}", binding.trim_end(), layout.line(1), layout.shift(&attempt, &layout.unit))
            }
            false => binding + &attempt,
        };
        (!(verbatim && layout.braceless))
            .then(|| Edit::new(Span::new(from, end), format!("{lead}{}{attempt}", layout.indent)))
    }

    /// If the last of `statements` is `val x = value`, and `x` is the result, `value` will do. This says if it is.
    fn end_in_value(&self, parts: &mut TryParts, statements: &[&'p Expr], names: &[&str]) -> bool {
        let Some(last) = statements.iter().rfind(|statement| !parts.gone.contains(&statement.span)) else {
            return false;
        };
        let Kind::Let(binding) = &last.kind else { return false };
        let Some(value) = &binding.value else { return false };
        let head = last.span.up_to(value.span.start);
        let is_plain = last.defined_names() == names
            && binding.declared.is_none()
            && binding.pattern.is_plain()
            && matches!(value.peeled().kind, Kind::Call(_) | Kind::Try(_))
            && self.source.slice(value.span).starts_with(char::is_alphabetic)
            && !self.has_comment(head);
        if !is_plain {
            return false;
        }
        if self.starts_line(value.span.start) {
            // The value moves out to where the `val` stood.
            let text = self.source.slice(value.span);
            if text.contains("\"\"\"") || self.has_xml(&[value]) {
                return false;
            }
            let line = |at| format!("\n{}", self.source.indentation(at));
            let text =
                self.edited(parts, value.span).replace(&line(value.span.start), &line(last.span.start));
            parts.inner.push(Edit::new(last.span, text));
        } else {
            parts.inner.push(Edit::new(head, ""));
        }
        parts.inner.sort_by_key(|edit| edit.span);
        true
    }
}
