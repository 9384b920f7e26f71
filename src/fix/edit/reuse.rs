//! Uses a `try` that the author already has: gives it a `finally`, or adds to the one that it has.

use std::ops::Range;

use super::Writer;
use super::layout::{Layout, has_xml};
use super::scope::is_ambient;
use super::wrap::TryParts;
use crate::fix::plan::ReleasePlan;
use crate::source::{Edit, Span};
use crate::syntax::tree::{Block, BlockStyle, Expr, Kind, Verb};

impl<'p> Writer<'_, 'p> {
    /// The edit, if the last statement that needs covering is a `try`, and nothing before it can fail or jump.
    pub(super) fn reuse_try(
        &self,
        parts: &TryParts<'_, 'p>,
        siblings: &[ReleasePlan<'p>],
        needed: &Range<usize>,
    ) -> Option<Edit> {
        let (body, gone) = (parts.body, parts.gone);
        let index = needed.clone().rfind(|&index| !gone.contains(&body.statements[index].span))?;
        let statement = body.statements[index];
        let whole = match &statement.kind {
            Kind::Let(_) => self.own_value(statement)?,
            _ => statement,
        };
        let Kind::Try(attempt) = &whole.kind else { return None };
        let guarded =
            whole.span.up_to(attempt.finally.as_ref().map_or(whole.span.end, |finally| finally.span.start));
        let earlier = Span::new(body.statements[needed.start].span.start, statement.span.start);
        let is_covered = self.code.first_risk(earlier).is_none();
        if !is_covered || self.code.has_stop(guarded) || !self.starts_line(statement.span.start) {
            return None;
        }
        match &attempt.finally {
            // A tail call in a `catch` is one only while the `try` has no `finally`.
            None if !attempt.cases.is_empty() && self.can_be_tried(body, index).is_ok() => {
                self.add_finally(parts, whole)
            }
            Some(finally) if siblings.iter().all(|plan| plan.used_until <= finally.span.start) => {
                self.add_to_finally(parts, siblings, finally)
            }
            _ => None,
        }
    }

    fn add_finally(&self, parts: &TryParts<'_, 'p>, whole: &Expr) -> Option<Edit> {
        let layout = &parts.layout;
        let last_line = self.source.slice(self.source.line_span(whole.span.end).up_to(whole.span.end)).trim();
        if last_line == "}" && !layout.braceless {
            return Some(Edit::new(Span::at(whole.span.end), layout.finally(&parts.finally)));
        }
        if last_line.starts_with("end") {
            return None;
        }
        let end = self.rest_of_line(whole.span.end)?;
        let text = match layout.braceless {
            true if self.starts_line(whole.span.start) => layout.finally(&parts.finally),
            false if last_line.ends_with('}') => layout.line(0) + parts.on_one_line()?.trim_start(),
            _ => return None,
        };
        Some(Edit::new(Span::at(end), text))
    }

    fn add_to_finally(
        &self,
        parts: &TryParts<'_, 'p>,
        siblings: &[ReleasePlan<'p>],
        finally: &'p Expr,
    ) -> Option<Edit> {
        let Kind::Block(Block { statements: all, style }) = &finally.kind else { return None };
        let first = all.first().filter(|first| self.starts_line(first.span.start))?;
        let indent = self.source.indentation(first.span.start).to_owned();
        let layout = Layout { indent, unit: parts.layout.unit.clone(), ..parts.layout };
        let lines: String = parts.finally.iter().map(|line| layout.line(0) + line).collect();
        let is_braceless = *style != BlockStyle::Braces;
        if parts.gone.iter().any(|&span| finally.span.contains(span))
            || (is_braceless && !parts.layout.braceless)
            || all.iter().any(|it| it.defined_names().iter().any(|name| lines.contains(name)))
        {
            return None;
        }
        // The releases go after all that the `finally` does, which may need the broadcast, but before a `stop()`.
        let before = &all[..all.iter().position(|it| self.code.has_stop(it.span)).unwrap_or(all.len())];
        let code = before.last().map(|last| first.span.cover(last.span));
        // A new `destroy` that is safe comes with a proof that nothing there needs the broadcast.
        let is_unneeded = siblings
            .iter()
            .all(|plan| plan.verb == Verb::Destroy && plan.removals.is_empty() && plan.doubt.is_none());
        let after = match code {
            Some(code) if self.code.first_risk(code).is_none() => code.end,
            Some(code) if !is_unneeded => {
                let is_closed = before.iter().all(|it| it.defined_names().is_empty() && !is_ambient(it));
                if before.len() == all.len() || !is_closed || has_xml(&[finally]) {
                    return None;
                }
                let code = code.up_to(self.rest_of_line(code.end)?);
                return Some(Edit::new(code, layout.attempt(self.source.slice(code), false, &parts.finally)));
            }
            _ if is_braceless => self.file.text()[..first.span.start].trim_end().len(),
            _ => finally.span.start + 1,
        };
        Some(Edit::new(Span::at(self.rest_of_line(after)?), lines))
    }
}
