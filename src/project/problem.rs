//! Why a file could not be read, understood or written.

use std::io;
use std::path::{Path, PathBuf};

use crate::finding::Rule;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub cause: String,
}

impl Problem {
    pub fn new(path: &Path, cause: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.into() }
    }

    pub fn at(path: &Path, line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(path, cause) }
    }

    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        Self::new(path, format!("cannot be read: {error}"))
    }

    /// `path:line: cause`, with the path written as `shown`.
    pub fn describe(&self, shown: &Path) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", super::slashed(shown), self.cause)
    }
}

pub fn rule_named(name: &str) -> Result<Rule, String> {
    Rule::named(name).ok_or_else(|| unknown("rule", name, Rule::ALL.iter().map(|rule| rule.name())))
}

/// Says that `word` is no known `kind` of thing. It names the nearest one that is, or all if none is near.
pub fn unknown<'k>(kind: &str, word: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    const NEAR: f64 = 0.8;
    let typed: String = word.chars().take(64).collect();
    let (lower, known) = (typed.to_lowercase(), Vec::from_iter(known));
    let likeness = |name: &str| strsim::jaro_winkler(&lower, name);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|it| likeness(it) >= NEAR) {
        Some(nearest) => format!("unknown {kind} `{typed}`; the nearest is `{nearest}`"),
        None => format!("unknown {kind} `{typed}`; the {kind}s are `{}`", known.join("`, `")),
    }
}
