//! Dotted names that the project does not define: packages, and what libraries have in them.

use crate::source::FileId;

use std::sync::Arc;

/// A package, or a class, object or function of a library.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LibraryPath {
    /// The path as the source gives it, with explicit imports spelt out: `scala.util.Try`, or just `Seq`.
    written: Arc<str>,
    /// The packages that its first name may stand in, since a path can be relative.
    bases: Arc<[Arc<str>]>,
    /// The file in which it is written. Where several modules define a name, the nearest one is meant.
    pub(super) user: Option<FileId>,
}

fn joined(first: &str, second: &str) -> String {
    if first.is_empty() { second.to_owned() } else { [first, ".", second].concat() }
}

impl LibraryPath {
    pub(super) fn new(name: &str, bases: Arc<[Arc<str>]>, user: Option<FileId>) -> Self {
        LibraryPath { written: name.into(), bases, user }
    }

    pub(super) fn into_written(self) -> Arc<str> {
        self.written
    }

    pub(super) fn then(&self, name: &str) -> Self {
        LibraryPath { written: joined(&self.written, name).into(), ..self.clone() }
    }

    /// Each full name that it may have.
    pub fn candidates(&self) -> impl Iterator<Item = String> {
        std::iter::once("")
            .chain(self.bases.iter().map(|base| &**base))
            .map(|base| joined(base, &self.written))
    }

    pub fn written(&self) -> &str {
        &self.written
    }

    pub fn name(&self) -> &str {
        &self.written[self.last_dot().map_or(0, |dot| dot + 1)..]
    }

    /// What stands before its last name. It is empty for a name that no import spells out.
    pub fn qualifier(&self) -> &str {
        &self.written[..self.last_dot().unwrap_or(0)]
    }

    fn last_dot(&self) -> Option<usize> {
        self.written.bytes().rposition(|byte| byte == b'.')
    }
}
