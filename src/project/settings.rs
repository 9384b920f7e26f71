//! A project's configuration joined with the command line's, and the findings that they let through.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::baseline::Baseline;
use super::config::{self, Config, FailOn};
use super::entries::{Entry, Pairing};
use super::levels::{Levels, RuleLevels};
use super::paths::{Marker, Root};
use super::stale::EntryUse;
use super::test_sources::TestSources;
use super::{Globs, Problem, suppress};
use crate::check::Calls;
use crate::finding::{Diagnostic, Rule};
use crate::source::Source;

/// What the command line sets for every project.
#[derive(Default)]
pub struct Options {
    pub config: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    /// Leaves the baseline unread, as when a new one is being written.
    pub skip_baseline: bool,
    /// The revision of `--since`.
    pub since: Option<String>,
    pub fail_on: Option<FailOn>,
    pub levels: RuleLevels,
    pub excludes: Vec<Globs>,
    pub caches: bool,
}

#[derive(Default)]
pub struct Settings {
    pub fail_on: FailOn,
    pub caches: bool,
    pub(super) calls: Calls,
    excludes: Vec<Globs>,
    levels: Levels,
    pub(super) baseline: Option<Arc<Baseline>>,
}

/// How many findings were dropped, by cause.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silenced {
    pub by_comment: usize,
    pub by_baseline: usize,
    /// The merge base of `--since` had these too.
    pub as_old: usize,
}

impl std::ops::AddAssign for Silenced {
    fn add_assign(&mut self, more: Silenced) {
        self.by_comment += more.by_comment;
        self.by_baseline += more.by_baseline;
        self.as_old += more.as_old;
    }
}

/// How many of a file's findings were dropped, and which of its baseline entries are still in use.
#[derive(Debug, Default)]
pub struct Sifted {
    pub silenced: Silenced,
    pub entries: EntryUse,
}

impl Settings {
    pub fn fixes_leaks_in(&self, file: &Path) -> bool {
        self.levels.of_file(file).fixes_leaks()
    }

    pub fn load(root: &Root, options: &Options) -> Result<Settings, Problem> {
        let own = (root.marker == Marker::Config).then(|| root.folder.join(config::FILE_NAME));
        let config = options.config.as_ref().or(own.as_ref()).map(|path| Config::load(path));
        let config = config.transpose()?.unwrap_or_default();
        let baseline =
            options.baseline.as_ref().or(config.baseline.as_ref()).filter(|_| !options.skip_baseline);
        Ok(Settings {
            baseline: baseline.map(|it| Baseline::load(it).map(Arc::new)).transpose()?,
            fail_on: options.fail_on.or(config.fail_on).unwrap_or_default(),
            caches: options.caches || config.caches,
            calls: config.calls,

            excludes: options.excludes.iter().cloned().chain([config.excludes]).collect(),
            levels: Levels {
                tests: TestSources::under(&root.top),
                project: config.levels,
                by_path: config.overrides,
                command_line: options.levels.clone(),
            },
        })
    }

    pub fn excludes(&self, file: &Path) -> bool {
        self.excludes.iter().any(|excludes| excludes.matches(file))
    }

    pub(super) fn has_baseline_entries(&self, file: &Path) -> bool {
        self.baseline.as_ref().is_some_and(|baseline| !baseline.range_of(file).is_empty())
    }

    /// Drops the findings that are suppressed, switched off, in the baseline or among the `old` ones, and gives the
    /// rest their levels. Comments and entries are matched first, so that a rule that is off leaves them in use.
    pub(super) fn sift(
        &self,
        file: &Path,
        source: &Source,
        diagnostics: &mut Vec<Diagnostic>,
        old: &[Vec<Entry>],
    ) -> Sifted {
        let is_analysed = diagnostics.iter().all(|diagnostic| diagnostic.rule != Rule::NotAnalysed);
        let mut sifted = Sifted::default();
        sifted.silenced.by_comment = suppress::apply(source, diagnostics, self.caches);

        let range = self.baseline.as_ref().map(|it| it.range_of(file)).unwrap_or_default();
        let known = self.baseline.as_ref().map_or(&[][..], |it| &it.entries()[range.clone()]);
        let found: Vec<_> = diagnostics.iter().map(|diagnostic| Entry::of("", source, diagnostic)).collect();
        // Each is paired with all the findings. One after the other, a finding that both know would hide a second.
        let in_baseline = Pairing::of(known, &found).with_misnamed();
        let in_old: Vec<_> = old.iter().map(|old| Pairing::of(old, &found).paired).collect();

        let levels = self.levels.of_file(file);
        for ((index, entry), is_taken) in range.zip(known).zip(in_baseline.taken) {
            let is_checked = levels.is_on(entry.rule()) && (self.caches || !entry.rule().is_of_caches());
            let is_stale = !is_taken && is_analysed && is_checked;
            if is_stale { &mut sifted.entries.stale } else { &mut sifted.entries.kept }.push(index);
        }
        let mut pairs = in_baseline.paired.into_iter().enumerate();
        diagnostics.retain_mut(|diagnostic| {
            let (index, is_in_baseline) = pairs.next().unwrap_or_default();
            let is_old = in_old.iter().any(|paired| paired[index]);
            if !levels.apply(diagnostic) {
                return false;
            }
            // What fails the run must be seen.
            diagnostic.is_quiet &= !self.fail_on.is_met_by(diagnostic.severity);
            sifted.silenced.by_baseline += usize::from(is_in_baseline);
            sifted.silenced.as_old += usize::from(is_old && !is_in_baseline);
            !is_in_baseline && !is_old
        });
        sifted
    }
}
