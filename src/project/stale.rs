//! Which entries of the baselines in a run match nothing any more.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::baseline::Baseline;
use super::{Problem, Settings};

/// Several projects may share one baseline, so an entry is stale only if none of them keeps it.
#[derive(Default)]
pub struct StaleEntries(BTreeMap<PathBuf, Account>);

struct Account {
    baseline: Arc<Baseline>,
    tops: BTreeSet<PathBuf>,
    /// For each entry whose file was checked, whether it is still of use.
    is_kept: BTreeMap<usize, bool>,
}

impl Account {
    fn stale(&self) -> BTreeSet<usize> {
        let judged = self.is_kept.keys().copied().chain(self.baseline.of_deleted_files(&self.tops));
        judged.filter(|entry| self.is_kept.get(entry) != Some(&true)).collect()
    }
}

impl StaleEntries {
    /// Takes in the baseline of a project, if it has one. `top` is the folder of its helpers.
    pub(super) fn open(&mut self, settings: &Settings, top: PathBuf) {
        let Some(baseline) = &settings.baseline else { return };
        let account =
            Account { baseline: Arc::clone(baseline), tops: BTreeSet::new(), is_kept: BTreeMap::new() };
        self.0.entry(baseline.location.clone()).or_insert(account).tops.insert(top);
    }

    /// Takes in what the check of one file says of its entries.
    pub fn add(&mut self, settings: &Settings, entries: Vec<(usize, bool)>) {
        let Some(account) = settings.baseline.as_ref().and_then(|it| self.0.get_mut(&it.location)) else {
            return;
        };
        for (entry, is_kept) in entries {
            *account.is_kept.entry(entry).or_default() |= is_kept;
        }
    }

    pub fn count(&self) -> usize {
        self.0.values().map(|account| account.stale().len()).sum()
    }

    /// Drops the stale entries from each baseline, and counts them. There is no count if there is no baseline.
    pub fn prune(&self, problems: &mut Vec<Problem>) -> Option<usize> {
        let mut dropped = 0;
        for account in self.0.values() {
            let stale = account.stale();
            if !stale.is_empty() {
                match account.baseline.drop_entries(&stale) {
                    Ok(()) => dropped += stale.len(),
                    Err(problem) => problems.push(problem),
                }
            }
        }
        (!self.0.is_empty()).then_some(dropped)
    }
}
