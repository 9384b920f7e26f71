//! Writes new code the way the file does: its indentation, its line ends, its braces or none.

use super::Writer;
use crate::fix::locate::{Body, Container};
use crate::source::{Edit, Span};
use crate::syntax::strings;
use crate::syntax::tree::{Expr, Kind, TextKind};

/// To indent XML would change its text.
pub fn has_xml(statements: &[&Expr]) -> bool {
    let is_xml = |expr: &Expr| matches!(expr.kind, Kind::Text(TextKind::Xml, _));
    statements.iter().any(|statement| statement.find(is_xml).is_some())
}

pub struct Layout {
    /// That of the statements at hand.
    pub indent: String,
    /// One level more.
    pub unit: String,
    pub line_end: &'static str,
    pub braceless: bool,
}

impl Layout {
    /// A line end, and the indentation of `levels` further in.
    pub fn line(&self, levels: usize) -> String {
        format!("{}{}{}", self.line_end, self.indent, self.unit.repeat(levels))
    }

    /// `text` with every line after its first moved in by `by`. Blank lines and the inside of strings stay.
    pub fn shift(&self, text: &str, by: &str) -> String {
        let mut strings = strings(text).peekable();
        let mut shifted = String::with_capacity(text.len() + text.len() / 8);
        let mut at = 0;
        for line in text.split_inclusive('\n') {
            while strings.next_if(|string| string.end <= at).is_some() {}
            if at > 0 && !line.trim().is_empty() && strings.peek().is_none_or(|string| string.start >= at) {
                shifted.push_str(by);
            }
            shifted.push_str(line);
            at += line.len();
        }
        shifted
    }

    /// `finally` with these lines, as it follows the end of a `try`'s body.
    pub fn finally(&self, lines: &[String]) -> String {
        let block: String = lines.iter().map(|line| format!("{}{line}", self.line(1))).collect();
        match lines {
            [only] if self.braceless && !only.contains('\n') => format!("{}finally {only}", self.line(0)),
            _ if self.braceless => format!("{}finally{block}", self.line(0)),
            _ => format!(" finally {{{block}{}}}", self.line(0)),
        }
    }

    /// Braces around `statements`, which start at this layout's indentation and are moved one level in.
    pub fn block(&self, statements: &str) -> String {
        format!("{{{}{}{}}}", self.line(1), self.shift(statements, &self.unit), self.line(0))
    }

    /// A `try` around `body`, which starts at this layout's indentation and is moved one level in.
    pub fn attempt(&self, body: &str, verbatim: bool, finally: &[String]) -> String {
        let body = if verbatim { body.to_owned() } else { self.shift(body, &self.unit) };
        let (open, close) =
            if self.braceless { ("", String::new()) } else { (" {", format!("{}}}", self.line(0))) };
        format!("try{open}{}{body}{close}{}", self.line(1), self.finally(finally))
    }
}

impl<'p> Writer<'_, 'p> {
    pub(super) fn layout(&self, body: &Body<'p>, statement: &Expr) -> Layout {
        let indent = self.source.indentation(statement.span.start);
        // One level is the step from the nearest line above that is indented less.
        let first = self.source.line(body.span().start);
        let above = self.source.line_starts()[first.saturating_sub(40)..first].iter().rev();
        let lines =
            above.filter(|&&start| !self.source.slice(self.source.line_span(start)).trim().is_empty());
        let outer = lines
            .map(|&start| self.source.indentation(start))
            .filter(|outer| outer.len() < indent.len() && indent.starts_with(outer));
        let unit = match outer.map(|outer| &indent[outer.len()..]).next() {
            Some(step) if step.ends_with('\t') => "\t",
            // The last line of a signature may be indented further than its body.
            Some(step) if step.len() <= 4 && step.len() > 1 => step,
            _ => "  ",
        };
        let braceless = body.container == Container::Indentation
            || (body.container != Container::Braces && self.file.is_braceless());
        Layout {
            indent: indent.to_owned(),
            unit: unit.to_owned(),
            line_end: self.source.line_end(statement.span.start),
            braceless,
        }
    }

    pub(super) fn starts_line(&self, offset: usize) -> bool {
        let before = self.source.text()[..offset].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }

    /// The end of the last line of `span`, if no other code shares its lines.
    pub(super) fn end_of_own_lines(&self, span: Span) -> Option<usize> {
        if self.starts_line(span.start) { self.rest_of_line(span.end) } else { None }
    }

    /// The end of the line, if no code follows `offset` on it.
    pub(super) fn rest_of_line(&self, offset: usize) -> Option<usize> {
        let end = self.source.line_span(offset).end.max(offset);
        let rest = self.source.text()[offset..end].trim_start().trim_start_matches(';').trim_start();
        let is_comment = rest.starts_with("//")
            || (rest.starts_with("/*") && rest.find("*/") == Some(rest.trim_end().len() - 2));
        (rest.is_empty() || is_comment).then_some(end)
    }

    /// The end of the line above the one that holds `offset`.
    pub(super) fn end_of_line_above(&self, offset: usize) -> usize {
        self.source.line_span(self.source.line_span(offset).start.saturating_sub(1)).end
    }

    /// Replaces the lone expression at `span` with a block of `statements`, which are laid out for `layout`.
    pub(super) fn in_braces(&self, span: Span, layout: &Layout, statements: &str) -> Edit {
        let before = self.source.text()[..span.start].trim_end();
        let outer = self.source.indentation(before.len().saturating_sub(1));
        let is_below = self.starts_line(span.start) && outer.len() < layout.indent.len();
        let above = Span::new(self.source.line_span(before.len()).start, span.start);
        if is_below && self.comments_in(above).is_empty() {
            let close = layout.indent.strip_suffix(&layout.unit).unwrap_or(outer);
            Edit::new(
                Span::new(before.len(), span.end),
                format!(" {{{}{statements}{}{close}}}", layout.line(0), layout.line_end),
            )
        } else {
            Edit::new(span, layout.block(statements))
        }
    }
}
