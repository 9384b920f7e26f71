//! Uses a `try` that the author already has: gives it a `finally`, adds to its own, or moves its start up.

use std::ops::Range;

use super::Writer;
use super::layout::Layout;
use super::removal::statements;
use super::scope::is_ambient;
use super::wrap::TryParts;
use crate::fix::plan::ReleasePlan;
use crate::source::{self, Edit, Span};
use crate::syntax::tree::{BlockStyle, Case, Expr, Kind, Pattern, Try, Verb};

impl<'p> Writer<'_, 'p> {
    /// The edits, if the last statement that needs covering is a `try`.
    pub(super) fn reuse_try(
        &self,
        parts: &TryParts<'_, 'p>,
        siblings: &[ReleasePlan<'p>],
        needed: &Range<usize>,
    ) -> Option<Vec<Edit>> {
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
        if self.code.has_stop(guarded) || !self.starts_line(statement.span.start) {
            return None;
        }
        let is_covered = self
            .code
            .first_risk(Span::new(body.statements[needed.start].span.start, statement.span.start))
            .is_none();
        let edit = match &attempt.finally {
            None if is_covered && !attempt.cases.is_empty() => {
                // A tail call in a `catch` is one only while the `try` has no `finally`.
                self.can_be_tried(body, index).ok()?;
                self.replace_catch(parts, whole, attempt, gone).or_else(|| self.add_finally(parts, whole))?
            }
            Some(finally)
                if is_covered && siblings.iter().all(|plan| plan.used_until <= finally.span.start) =>
            {
                self.add_to_finally(parts, siblings, finally, gone)?
            }
            Some(finally)
                if std::ptr::eq(whole, statement)
                    && attempt.cases.is_empty()
                    && self.is_emptied(finally, gone) =>
            {
                let is_released_there = |plan: &ReleasePlan| {
                    plan.removals.iter().any(|removal| {
                        gone.contains(&removal.span()) && finally.span.contains(removal.span())
                    })
                };
                return siblings
                    .iter()
                    .all(is_released_there)
                    .then(|| self.start_earlier(parts, attempt, needed.start..index))?;
            }
            _ => return None,
        };
        // A clause that is replaced whole needs no removals.
        let is_kept = |inner: &&Edit| {
            let is_in_cases =
                attempt.cases.iter().any(|case| case.body.span.cover(case.head).contains(inner.span));
            let is_in_finally =
                whole.span.contains(inner.span) && !attempt.body.span.contains(inner.span) && !is_in_cases;
            let replaces_finally = attempt.finally.as_ref().is_some_and(|it| self.is_emptied(it, gone));
            edit.span.len() == 0 || !(edit.span.contains(inner.span) || (replaces_finally && is_in_finally))
        };
        Some(parts.inner.iter().filter(is_kept).cloned().chain([edit.clone()]).collect())
    }

    /// A `catch` that only released and threw again gives way to the `finally`.
    fn replace_catch(
        &self,
        parts: &TryParts<'_, 'p>,
        whole: &Expr,
        attempt: &Try,
        gone: &[Span],
    ) -> Option<Edit> {
        let only_rethrows = |case: &Case| {
            let caught = match &case.pattern {
                Pattern::Extract(name, parts) if name == "NonFatal" => parts.first().and_then(Pattern::name),
                pattern => pattern.name(),
            };
            let Some((last, earlier)) = statements(&case.body).split_last() else { return false };
            case.guard.is_none()
                && matches!(&last.kind, Kind::Throw(thrown) if caught.is_some() && thrown.as_name() == caught)
                && !earlier.is_empty()
                && earlier.iter().all(|statement| gone.contains(&statement.span))
        };
        let clause = Span::new(attempt.body.span.end, whole.span.end);
        let fits = match parts.layout.braceless {
            true => self.starts_line(whole.span.start),
            false => self.is_braced(&attempt.body),
        };
        (fits && attempt.cases.iter().all(only_rethrows) && !self.has_comment(clause))
            .then(|| Edit::new(clause, parts.layout.finally(&parts.finally)))
    }

    fn is_braced(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, Kind::Block(block) if block.style == BlockStyle::Braces)
            && self.source.slice(expr.span).contains('\n')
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
        gone: &[Span],
    ) -> Option<Edit> {
        let first = match &finally.kind {
            Kind::Block(block) => block.statements.first().filter(|first| self.starts_line(first.span.start)),
            _ => None,
        };
        let line = format!(
            "{}{}",
            parts.layout.line_end,
            first.map_or("", |first| self.source.indentation(first.span.start))
        );
        let lines = parts.finally.join(&line);
        if self.is_emptied(finally, gone) && !self.has_comment(finally.span) {
            let Some(first) = first else {
                let is_alone = self.rest_of_line(finally.span.end) == Some(finally.span.end);
                return Some(Edit::new(
                    finally.span,
                    is_alone.then(|| parts.on_one_line())??.strip_prefix(" finally ")?,
                ));
            };
            let text = self.source.slice(finally.span);
            let end = finally.span.start
                + if self.is_braced(finally) { text[..text.len() - 1].trim_end().len() } else { text.len() };
            return Some(Edit::new(Span::new(first.span.start, end), lines));
        }
        let (first, all) = (first?, statements(finally));
        let is_braceless = !self.is_braced(finally);
        if gone.iter().any(|&span| finally.span.contains(span))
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
                if before.len() == all.len() || !is_closed || self.has_xml(&[finally]) {
                    return None;
                }
                let code = code.up_to(self.rest_of_line(code.end)?);
                let indent = self.source.indentation(code.start).to_owned();
                let layout = Layout { indent, unit: parts.layout.unit.clone(), ..parts.layout };
                return Some(Edit::new(code, layout.attempt(self.source.slice(code), false, &parts.finally)));
            }
            _ if is_braceless => self.file.text()[..first.span.start].trim_end().len(),
            _ => finally.span.start + 1,
        };
        Some(Edit::new(Span::at(self.rest_of_line(after)?), line + &lines))
    }

    /// Moves the statements `earlier` into the `try` that follows them.
    fn start_earlier(
        &self,
        parts: &TryParts<'_, 'p>,
        attempt: &'p Try,
        earlier: Range<usize>,
    ) -> Option<Vec<Edit>> {
        let (body, layout) = (parts.body, &parts.layout);
        let whole = body.statements[earlier.end].span;
        let keyword = if self.is_braced(&attempt.body) {
            attempt.body.span.start + 1
        } else {
            whole.start + "try".len()
        };
        let is_block = self.is_braced(&attempt.body) || layout.braceless;
        if !is_block || earlier.is_empty() {
            return None;
        }
        let opening = whole.up_to(self.rest_of_line(keyword)?);
        let before = Span::new(body.statements[earlier.start].span.start, whole.start);
        let Kind::Block(block) = &attempt.body.kind else { return None };
        let is_mentioned =
            |name| self.mentions(body).of_name(name).is_some_and(|uses| uses.first < earlier.end);
        let is_implicit =
            |statement: &Expr| is_ambient(statement) && !matches!(statement.kind, Kind::Import(_));
        let would_shadow = block.statements.iter().any(is_implicit)
            || block.statements.iter().flat_map(Expr::defined_names).any(is_mentioned);
        let all = earlier.start..earlier.end + 1;
        let is_closed = self.closed(body, all.clone()) == Ok(all);
        if !is_closed
            || would_shadow
            || !self.starts_line(before.start)
            || self.has_xml(&body.statements[earlier])
        {
            return None;
        }
        self.afford(before, before.len()).ok()?;
        let mut edits = parts.inner.clone();
        edits.retain(|edit| !whole.contains(edit.span) || attempt.body.span.contains(edit.span));
        let inner: Vec<_> = edits.extract_if(.., |edit| before.contains(edit.span)).collect();
        let moved = layout.shift(source::apply(self.source.text(), before, &inner).trim_end(), &layout.unit);
        edits.push(Edit::new(
            before.cover(opening),
            format!("{}{}{moved}", self.source.slice(opening), layout.line(1)),
        ));
        Some(edits)
    }
}
