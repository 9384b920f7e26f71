//! A project's configuration joined with the command line's, and the findings that they let through.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::baseline::Baseline;
use super::entries::{Entry, Pairing};
use super::levels::{FailOn, FileLevels, PathOverride, RuleLevels};
use super::paths::{Marker, Root};
use super::test_sources::TestSources;
use super::{Globs, Problem, config, suppress};
use crate::check::{Calls, Dialect};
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
    pub(super) dialect: Option<Dialect>,
    pub(super) excludes: Vec<Globs>,
    /// The levels of `[rules]`. Those of `overrides` win over them, and those of `command_line` over both.
    pub(super) levels: RuleLevels,
    pub(super) overrides: Vec<PathOverride>,
    command_line: RuleLevels,
    tests: TestSources,
    /// The baseline that the configuration names, and the one that is in use.
    pub(super) baseline_file: Option<PathBuf>,
    pub(super) baseline: Option<Arc<Baseline>>,
}

/// Why a finding is not reported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Silenced {
    ByComment,
    ByBaseline,
    /// The merge base of `--since` had it too.
    AsOld,
    BelowMinSeverity,
}

#[derive(Default)]
pub struct Sifted {
    /// One for each finding that was dropped, unless its rule is off.
    pub silenced: Vec<Silenced>,
    /// The file's entries, by their place in the baseline, and whether each is to be kept. One is kept if it matches a
    /// finding, or if its rule or its code was not checked.
    pub entries: Vec<(usize, bool)>,
}

impl Settings {
    pub fn load(root: &Root, options: &Options) -> Result<Settings, Problem> {
        let own = (root.marker == Marker::Config).then(|| root.folder.join(config::FILE_NAME));
        let file = options.config.as_deref().or(own.as_deref());
        let mut settings = file.map(config::read).transpose()?.unwrap_or_default();
        if !options.skip_baseline
            && let Some(path) = options.baseline.as_ref().or(settings.baseline_file.as_ref())
        {
            settings.baseline = Some(Arc::new(Baseline::load(path)?));
        }
        settings.fail_on = options.fail_on.unwrap_or(settings.fail_on);
        settings.caches |= options.caches;
        settings.excludes.extend_from_slice(&options.excludes);
        Ok(Settings {
            command_line: options.levels.clone(),
            tests: TestSources::under(&root.top),
            ..settings
        })
    }

    pub(super) fn levels_in(&self, file: &Path) -> FileLevels {
        let by_path = self.overrides.iter().filter(|it| it.paths.matches(file)).flat_map(|it| &it.rules);
        let mut set = self.levels.clone();
        set.extend(by_path.chain(&self.command_line));
        FileLevels { set, is_test: self.tests.has(file) }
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
        let mut silenced = vec![Silenced::ByComment; suppress::apply(source, diagnostics, self.caches)];

        let range = self.baseline.as_ref().map(|it| it.range_of(file)).unwrap_or_default();
        let known = self.baseline.as_ref().map_or(&[][..], |it| &it.entries[range.clone()]);
        let found: Vec<_> = diagnostics.iter().map(|diagnostic| Entry::of("", source, diagnostic)).collect();
        // Each is paired with all the findings. One after the other, a finding that both know would hide a second.
        let in_baseline = Pairing::of(known, &found).with_misnamed();
        let in_old: Vec<_> = old.iter().map(|old| Pairing::of(old, &found).paired).collect();

        let levels = self.levels_in(file);
        let mut pairs = in_baseline.paired.into_iter().enumerate();
        diagnostics.retain_mut(|diagnostic| {
            let (index, is_in_baseline) = pairs.next().unwrap_or_default();
            let is_old = in_old.iter().any(|paired| paired[index]);
            if !levels.apply(diagnostic) {
                return false;
            }
            // What fails the run must be seen.
            diagnostic.is_quiet &= !self.fail_on.is_met_by(diagnostic.severity);
            silenced
                .extend(is_in_baseline.then_some(Silenced::ByBaseline).or(is_old.then_some(Silenced::AsOld)));
            !is_in_baseline && !is_old
        });
        let is_checked =
            |rule: Rule| is_analysed && levels.is_on(rule) && (self.caches || !rule.is_of_caches());
        let kept =
            known.iter().zip(in_baseline.taken).map(|(entry, is_taken)| is_taken || !is_checked(entry.rule));
        Sifted { silenced, entries: range.zip(kept).collect() }
    }
}
