//! Which entries of the baselines in a run match nothing any more.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::baseline::Baseline;
use super::{Problem, Settings};

/// What the check of one file says of its entries, by their place in the baseline.
#[derive(Debug, Default)]
pub struct EntryUse {
    pub stale: Vec<usize>,
    /// These match a finding, or their rule or their code was not checked.
    pub kept: Vec<usize>,
}

/// Several projects may share one baseline, so an entry is stale only if none of them keeps it.
#[derive(Default)]
pub struct StaleEntries(BTreeMap<PathBuf, Account>);

struct Account {
    baseline: Arc<Baseline>,
    tops: BTreeSet<PathBuf>,
    stale: BTreeSet<usize>,
    kept: BTreeSet<usize>,
}

impl Account {
    fn stale(&self) -> BTreeSet<usize> {
        let unmatched = self.stale.iter().copied().chain(self.baseline.of_deleted_files(&self.tops));
        unmatched.filter(|entry| !self.kept.contains(entry)).collect()
    }
}

impl StaleEntries {
    /// Takes in the baseline of a project, if it has one. `top` is the folder of its helpers.
    pub(super) fn open(&mut self, settings: &Settings, top: PathBuf) {
        let Some(baseline) = &settings.baseline else { return };
        let (tops, stale, kept) = Default::default();
        let account = Account { baseline: Arc::clone(baseline), tops, stale, kept };
        self.0.entry(baseline.location.clone()).or_insert(account).tops.insert(top);
    }

    pub fn add(&mut self, settings: &Settings, entries: EntryUse) {
        if let Some(account) = settings.baseline.as_ref().and_then(|it| self.0.get_mut(&it.location)) {
            account.stale.extend(entries.stale);
            account.kept.extend(entries.kept);
        }
    }

    pub fn has_baseline(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn count(&self) -> usize {
        self.0.values().map(|account| account.stale().len()).sum()
    }

    /// Drops the stale entries from each baseline that has any, and tells how many, or why not.
    pub fn prune(&self) -> impl Iterator<Item = Result<usize, Problem>> {
        let all = self.0.values().map(|account| (&account.baseline, account.stale()));
        all.filter(|(_, stale)| !stale.is_empty())
            .map(|(baseline, stale)| baseline.drop_entries(&stale).map(|()| stale.len()))
    }
}
