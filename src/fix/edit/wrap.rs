//! Writes the `try … finally` for a group of siblings.

use std::ops::Range;

use super::layout::{Layout, has_xml};
use super::region::{Shape, span_of};
use super::removal::Removed;
use super::{Unwritable, Writer};
use crate::fix::locate::{Body, Container};
use crate::fix::plan::ReleasePlan;
use crate::source::{self, Edit, Span};
use crate::syntax::tree::{BlockStyle, Expr, Kind};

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
        let removed = self.remove(siblings.iter().flat_map(|plan| &plan.removals).collect())?;
        let finally = self.finally_lines(siblings, &removed, &layout);
        let mut parts = TryParts { body, finally, layout, inner: removed.edits, gone: &removed.spans };
        let findings: usize = siblings.iter().map(|plan| plan.subjects.len()).sum();
        let edit = if let Some(edit) = self.reuse_try(&parts, siblings, &needed) {
            edit
        } else {
            let shape = self.shape(body, needed, &removed.spans)?;
            self.afford(first.span, findings * shape.extent(body).len())?;
            match shape {
                Shape::After(statement) => self.append(&parts, statement.span),
                Shape::Value(statement, value) => self.wrap_value(&mut parts, statement, value),
                Shape::Statements(range) => self.wrap_statements(&mut parts, range, &[]),
                Shape::Names(range, names) => self.wrap_statements(&mut parts, range, &names),
            }
            .ok_or(cramped)?
        };
        let mut edits = parts.inner;
        edits.push(edit);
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

    /// The text of `span` after the inner edits that lie in it, which are used up.
    fn edited(&self, parts: &mut TryParts, span: Span) -> String {
        let inner: Vec<_> = parts.inner.extract_if(.., |edit| span.contains(edit.span)).collect();
        source::apply(self.source.text(), span, &inner)
    }

    /// Writes the releases after `statement`, with no `try`.
    fn append(&self, parts: &TryParts, statement: Span) -> Option<Edit> {
        let has_room = parts.body.container != Container::Nothing && !self.may_run_on(statement.end);
        if has_room && let Some(end) = self.rest_of_line(statement.end) {
            let lines: String = parts.finally.iter().map(|line| parts.layout.line(0) + line).collect();
            return Some(Edit::new(Span::at(end), lines));
        }
        parts.on_one_line()?;
        Some(Edit::new(Span::at(statement.end), format!("; {}", parts.finally.join("; "))))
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
        let verbatim = has_xml(&[value]);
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

    /// Puts a `try` around the statements in `range`. Its value is `names`, which a new `val` binds again.
    fn wrap_statements(&self, parts: &mut TryParts, range: Range<usize>, names: &[&str]) -> Option<Edit> {
        let code = span_of(parts.body, &range);
        let result = if names.len() == 1 { names[0].to_owned() } else { format!("({})", names.join(", ")) };
        let binding = if names.is_empty() { String::new() } else { format!("val {result} = ") };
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
        let from = after_previous.unwrap_or_else(|| self.end_of_line_above(code.start).min(code.start));
        let statements = &parts.body.statements[range];
        let last = statements.iter().rfind(|statement| !parts.gone.contains(&statement.span));
        let spare = last.and_then(|last| self.spare_binding(last, names));
        parts.inner.extend(spare.map(|head| Edit::new(head, "")));
        parts.inner.sort_by_key(|edit| edit.span);
        let text = self.edited(parts, Span::new(from, end));
        let layout = &parts.layout;
        let lead = &text[..text.len() - text.trim_start().len()];
        let lead = &lead[..lead.rfind('\n').map_or(0, |at| at + 1)];
        let mut text = text.trim().to_owned();
        if !names.is_empty() && spare.is_none() {
            text = format!("{text}{}{result}", layout.line(0));
        }
        let verbatim = has_xml(statements);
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

    /// The `val x =` of `last`, if `x` is all that the `try` gives. The value can then end the `try` without a name.
    fn spare_binding(&self, last: &Expr, names: &[&str]) -> Option<Span> {
        let Kind::Let(binding) = &last.kind else { return None };
        let value = binding.value.as_ref()?;
        let head = last.span.up_to(value.span.start);
        let is_result =
            last.defined_names() == names && binding.declared.is_none() && binding.pattern.is_plain();
        let can_start_line = matches!(value.peeled().kind, Kind::Call(_) | Kind::Try(_))
            && self.source.slice(value.span).starts_with(char::is_alphabetic);
        let has_comment_or_break = self.source.slice(head).contains(['/', '\n']);
        (is_result && can_start_line && !has_comment_or_break).then_some(head)
    }
}
