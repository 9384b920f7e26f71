//! A project's configuration joined with the command line's, and the findings that they let through.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::baseline::Baseline;
use super::config::{self, Config, FailOn};
use super::paths::{Marker, Root};
use super::{Excludes, Problem, suppress};
use crate::check::{Calls, Mode};
use crate::finding::{Diagnostic, Rule, Severity};
use crate::source::Source;

/// What the command line sets for every project.
#[derive(Default)]
pub struct Overrides {
    pub config: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    /// Leaves the baseline unread, as when a new one is being written.
    pub skip_baseline: bool,
    pub fail_on: Option<FailOn>,
    pub excludes: Vec<Excludes>,
    pub mode: Mode,
}

#[derive(Default)]
pub struct Settings {
    pub fail_on: FailOn,
    pub(super) calls: Calls,
    pub(super) mode: Mode,
    excludes: Vec<Excludes>,
    levels: BTreeMap<Rule, Option<Severity>>,
    baseline: Option<Baseline>,
}

/// How many findings were dropped, by cause.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silenced {
    pub by_comment: usize,
    pub by_baseline: usize,
}

impl Settings {
    pub fn load(root: &Root, overrides: &Overrides) -> Result<Settings, Problem> {
        let own = (root.marker == Marker::Config).then(|| root.folder.join(config::FILE_NAME));
        let config = overrides.config.as_ref().or(own.as_ref()).map(|path| Config::load(path));
        let config = config.transpose()?.unwrap_or_default();
        let baseline = overrides.baseline.as_ref().or(config.baseline.as_ref());
        Ok(Settings {
            baseline: baseline
                .filter(|_| !overrides.skip_baseline)
                .map(|it| Baseline::load(it))
                .transpose()?,
            fail_on: overrides.fail_on.or(config.fail_on).unwrap_or_default(),
            calls: config.calls,
            mode: overrides.mode,
            excludes: overrides.excludes.iter().cloned().chain([config.excludes]).collect(),
            levels: config.levels,
        })
    }

    pub fn excludes(&self, file: &Path) -> bool {
        self.excludes.iter().any(|excludes| excludes.contain(file))
    }

    /// Applies the suppression comments, then the rules' levels, then the baseline. Comments go first, so
    /// that switching a rule off does not make its suppressions unused.
    pub fn sift(&self, file: &Path, source: &Source, diagnostics: &mut Vec<Diagnostic>) -> Silenced {
        let by_comment = suppress::apply(source, diagnostics);
        diagnostics.retain_mut(|diagnostic| {
            let rules = [diagnostic.rule].into_iter().chain(diagnostic.replaces.map(|former| former.rule));
            let set = rules.filter_map(|rule| self.levels.get(&rule)).next();
            let level = set.copied().unwrap_or(Some(diagnostic.severity));
            level.map(|level| diagnostic.severity = level).is_some()
        });
        let before = diagnostics.len();
        if let Some(baseline) = &self.baseline {
            baseline.drop_known(file, source, diagnostics);
        }
        Silenced { by_comment, by_baseline: before - diagnostics.len() }
    }
}
