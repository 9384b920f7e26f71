//! Writes a `try` that needs a new `val` before it: the name of a broadcast, or a buffer of several.

use std::ops::Range;

use super::naming::Naming;
use super::region::Shape;
use super::wrap::TryParts;
use super::{Unwritable, Writer};
use crate::fix::locate::Container;
use crate::source::{Edit, Span};

/// A buffer that collects broadcasts as they are made, so that one `finally` releases those that exist.
pub struct Pool<'p> {
    pub name: String,
    /// Its `val`, which has the first broadcast.
    pub definition: String,
    /// Each later broadcast, and the end of the line that makes it.
    pub members: Vec<(&'p str, usize)>,
    pub release: String,
}

/// Puts `definition` before the code that `edit` writes.
fn prepend(edit: &mut Edit, definition: &str) {
    edit.replacement.insert_str(edit.replacement.len() - edit.replacement.trim_start().len(), definition);
}

impl<'p> Writer<'_, 'p> {
    /// Names the call, then wraps what uses it.
    pub(super) fn wrap_unnamed(
        &self,
        mut parts: TryParts<'_, 'p>,
        naming: &Naming,
        needed: Range<usize>,
        used_until: usize,
    ) -> Result<Vec<Edit>, Unwritable> {
        let statement = parts.body.statements[needed.start];
        let cramped = Unwritable::layout(statement.span);
        let is_lone = parts.body.container == Container::Nothing;
        let separator = if self.starts_line(statement.span.start) || is_lone {
            parts.layout.line(0)
        } else {
            "; ".to_owned()
        };
        let definition = format!("val {} = {}{separator}", naming.name, naming.call);
        if statement.span == naming.span && !is_lone {
            return Ok(vec![Edit::new(statement.span, definition + &parts.finally.join(&separator))]);
        }
        parts.inner.push(Edit::new(naming.span, &naming.name));
        if is_lone {
            self.can_be_tried(parts.body, 0)?;
            self.afford(statement.span, statement.span.len())?;
            if self.has_xml(&[statement]) {
                return Err(cramped);
            }
            let text = self.edited(&mut parts, statement.span);
            parts.layout.braceless &= self.source.text()[..statement.span.start].trim_end().ends_with('=');
            let statements = definition + &parts.layout.attempt(&text, false, &parts.finally);
            return Ok(vec![match naming.needs_locally {
                true => Edit::new(statement.span, parts.layout.locally(&statements)),
                false => self.in_braces(statement.span, &parts.layout, &statements),
            }]);
        }
        let shape = self.shape(parts.body, needed, &[], used_until)?;
        self.afford(statement.span, self.extent(parts.body, &shape).len())?;
        let mut edit = self.write(&mut parts, shape).ok_or(cramped)?;
        if edit.span.start > statement.span.start {
            parts.inner.insert(0, Edit::new(Span::at(statement.span.start), definition));
        } else {
            prepend(&mut edit, &definition);
        }
        Ok(parts.inner.into_iter().chain([edit]).collect())
    }

    /// One `try` from the first of the pool's broadcasts to the last use of any.
    pub(super) fn wrap_pool(
        &self,
        mut parts: TryParts<'_, 'p>,
        pool: &Pool,
        needed: Range<usize>,
        findings: usize,
    ) -> Result<Vec<Edit>, Unwritable> {
        let first = parts.body.statements[needed.start].span;
        let range = self.closed(parts.body, needed)?;
        self.afford(first, findings * self.extent(parts.body, &Shape::Statements(range.clone())).len())?;
        if !self.starts_line(first.start) || parts.finally.iter().any(|line| line.contains('/')) {
            return Err(Unwritable::layout(first));
        }
        let line = parts.layout.line(0);
        let add =
            |&(name, end): &(&str, usize)| Edit::new(Span::at(end), format!("{line}{} += {name}", pool.name));
        parts.inner.extend(pool.members.iter().map(add));
        parts.inner.sort_by_key(|edit| edit.span);
        parts.finally = vec![pool.release.clone()];
        let mut edit = self.wrap_statements(&mut parts, range, None).ok_or(Unwritable::layout(first))?;
        prepend(&mut edit, &format!("{}{line}", pool.definition));
        Ok(parts.inner.into_iter().chain([edit]).collect())
    }
}
