//! Writes a `try` that needs a new `val` before it: the name of a broadcast, or a buffer of several.

use std::ops::Range;

use super::naming::Naming;
use super::region::Shape;
use super::wrap::Draft;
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
        mut draft: Draft<'_, 'p>,
        naming: &Naming,
        needed: Range<usize>,
        used_until: usize,
    ) -> Result<Vec<Edit>, Unwritable> {
        let statement = draft.body.statements[needed.start];
        let cramped = Unwritable::layout(statement.span);
        let is_lone = draft.body.container == Container::Nothing;
        let separator = if self.starts_line(statement.span.start) || is_lone {
            draft.layout.line(0)
        } else {
            "; ".to_owned()
        };
        let definition = format!("val {} = {}{separator}", naming.name, naming.call);
        if statement.span == naming.span && !is_lone {
            return Ok(vec![Edit::new(statement.span, definition + &draft.finally.join(&separator))]);
        }
        draft.inner.push(Edit::new(naming.span, &naming.name));
        if is_lone {
            self.can_be_tried(draft.body, 0)?;
            self.afford(statement.span, statement.span.len())?;
            if self.has_xml(&[statement]) {
                return Err(cramped);
            }
            let text = self.edited(&mut draft, statement.span);
            draft.layout.braceless &= self.source.text()[..statement.span.start].trim_end().ends_with('=');
            let statements = definition + &draft.layout.attempt(&text, false, &draft.finally);
            return Ok(vec![match naming.needs_locally {
                true => Edit::new(statement.span, draft.layout.locally(&statements)),
                false => self.in_braces(statement.span, &draft.layout, &statements),
            }]);
        }
        let shape = self.shape(draft.body, needed, &[], used_until)?;
        self.afford(statement.span, self.extent(draft.body, &shape).len())?;
        let mut edit = self.write(&mut draft, shape).ok_or(cramped)?;
        if edit.span.start > statement.span.start {
            draft.inner.insert(0, Edit::new(Span::at(statement.span.start), definition));
        } else {
            prepend(&mut edit, &definition);
        }
        Ok(draft.inner.into_iter().chain([edit]).collect())
    }

    /// One `try` from the first of the pool's broadcasts to the last use of any.
    pub(super) fn wrap_pool(
        &self,
        mut draft: Draft<'_, 'p>,
        pool: &Pool,
        needed: Range<usize>,
        findings: usize,
    ) -> Result<Vec<Edit>, Unwritable> {
        let first = draft.body.statements[needed.start].span;
        let range = self.closed(draft.body, needed)?;
        self.afford(first, findings * self.extent(draft.body, &Shape::Statements(range.clone())).len())?;
        if !self.starts_line(first.start) || draft.finally.iter().any(|line| line.contains('/')) {
            return Err(Unwritable::layout(first));
        }
        let line = draft.layout.line(0);
        let add =
            |&(name, end): &(&str, usize)| Edit::new(Span::at(end), format!("{line}{} += {name}", pool.name));
        draft.inner.extend(pool.members.iter().map(add));
        draft.inner.sort_by_key(|edit| edit.span);
        draft.finally = vec![pool.release.clone()];
        let mut edit = self.wrap_statements(&mut draft, range, None).ok_or(Unwritable::layout(first))?;
        prepend(&mut edit, &format!("{}{line}", pool.definition));
        Ok(draft.inner.into_iter().chain([edit]).collect())
    }
}
