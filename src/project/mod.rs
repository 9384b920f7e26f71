//! A project on disk: its root, its files, its settings, and which findings they let through.

mod baseline;
mod config;
mod content;
mod entries;
mod git;
mod globs;
mod helpers;
mod levels;
mod past;
mod paths;
mod pool;
mod problem;
mod select;
mod settings;
mod stale;
mod suppress;
mod test_sources;
mod tree;
mod walk;
mod write;

pub use baseline::record as record_baseline;
pub use config::{FILE_NAME as CONFIG_FILE, FailOn};
pub use content::{Lossless, MAX_BYTES, Unfit, decode, read, read_text};
pub use globs::Globs;
pub use helpers::{Helpers, Update};
pub use levels::level_named;
pub use paths::{BUILD_FILES, Root, WorkingFolder, locate, relative, slashed};
pub use problem::{Problem, rule_named};
pub use select::{Request, Target, select};
pub use settings::{Options, Settings, Sifted, Silenced};
pub use stale::StaleEntries;
pub use suppress::comment_for;
pub use tree::Tree;
pub use walk::is_scala;
pub use write::replace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::entries::Entry;
use self::past::Past;
use crate::check::{Checker, Detail};
use crate::finding::{Findings, Safety, Severity};
use crate::source::Source;

/// The files under one root, ready to be checked with that root's settings.
#[derive(Clone)]
pub struct Project {
    pub settings: Arc<Settings>,
    /// Roots with the same helpers and the same `[calls]` share these.
    checker: Arc<Checker<Tree>>,
    /// One for each merge base of `--since`.
    pasts: Arc<[Past]>,
}

impl Project {
    pub fn new(settings: Arc<Settings>, tree: Tree) -> Self {
        let checker = Arc::new(Checker::new(tree, settings.calls.clone(), settings.caches));
        Self { settings, checker, pasts: Arc::default() }
    }

    /// The same files and parses under other settings, unless those would change what was found in the helpers.
    pub fn with_settings(&self, settings: &Arc<Settings>) -> Option<Project> {
        let is_alike = (&self.settings.calls, self.settings.caches) == (&settings.calls, settings.caches);
        is_alike.then(|| Project { settings: Arc::clone(settings), ..self.clone() })
    }

    /// The findings that the project wants reported for `source`, the text of the file at `path`.
    pub fn check(&self, path: &Path, source: &Source, detail: Detail) -> Result<(Findings, Sifted), Problem> {
        contain_panic(path, || {
            let tree = self.checker.files();
            let is_brief = detail == Detail::Findings && !self.settings.fixes_leaks_in(path);
            let (detail, mut sifted) = (if is_brief { Detail::Unmended } else { detail }, Sifted::default());
            let mut findings = self.checker.findings(source, tree.number(path), detail, |found| {
                let may_report = !found.is_empty() || suppress::is_mentioned(source.text());
                let old = if may_report { self.old_findings(path) } else { Vec::new() };
                sifted = self.settings.sift(path, source, found, &old);
            });
            for file in
                findings.diagnostics.iter().flat_map(|found| &found.labels).filter_map(|label| label.file)
            {
                let text = || Arc::new(Source::new(self.checker.text_of(file).unwrap_or_default()));
                findings.others.entry(file).or_insert_with(|| (tree.paths()[file.index()].clone(), text()));
            }
            (findings, sifted)
        })
    }

    /// The same for a file whose content is not analysed. The finding is at the start of any text.
    pub fn unfit(&self, path: &Path, unfit: Unfit) -> Result<(Findings, Sifted), Problem> {
        contain_panic(path, || {
            let mut diagnostics = vec![unfit.diagnostic()];
            let sifted =
                self.settings.sift(path, &Source::new(""), &mut diagnostics, &self.old_findings(path));
            (Findings { diagnostics, ..Findings::default() }, sifted)
        })
    }

    /// The text after every fix of a reported finding of at least `floor`, if that changes it.
    pub fn fix(
        &self,
        path: &Path,
        source: &Source,
        up_to: Safety,
        floor: Severity,
    ) -> Result<Option<String>, Problem> {
        contain_panic(path, || {
            let old = self.old_findings(path);
            self.checker.fix(source, self.checker.files().number(path), up_to, &|source, diagnostics| {
                self.settings.sift(path, source, diagnostics, &old);
                diagnostics.retain(|diagnostic| diagnostic.severity >= floor);
            })
        })
    }

    /// The absolute path of each file that may have a helper.
    pub fn files(&self) -> &[PathBuf] {
        self.checker.files().paths()
    }

    /// Those of them that have been read for a check, and not just for their digests.
    pub fn files_read(&self) -> impl Iterator<Item = &Path> {
        self.checker.files_read().map(|file| self.files()[file.index()].as_path())
    }

    fn old_findings(&self, path: &Path) -> Vec<Vec<Entry>> {
        self.pasts.iter().map(|past| past.findings_of(path)).collect()
    }
}

/// A fault of ours in one file must not cost the user the other files, or the editor its server.
fn contain_panic<T>(path: &Path, work: impl FnOnce() -> T) -> Result<T, Problem> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| Problem::new(path, "not checked, because of an internal error in broadcast-lint"))
}
