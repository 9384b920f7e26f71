//! Chooses what `human` shows, and in which order: one entry for each broadcast, and the one to mend first at the top.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{FileReport, Report};
use crate::finding::{Diagnostic, Rule, Severity};

pub struct Entry<'r> {
    pub file: &'r FileReport,
    pub diagnostic: &'r Diagnostic,
    /// The other findings about the same broadcast.
    pub others: Vec<&'r Diagnostic>,
}

/// A finding that fails a run comes first; of those, a crash, then a leak that repeats, and then the higher level.
fn urgency(found: &Diagnostic) -> impl Ord + use<> {
    let is_crash = !found.rule.is_leak() && found.rule != Rule::NotAnalysed;
    let is_grave = found.severity > Severity::Note;
    Reverse((is_grave, is_grave && is_crash, found.piles_up(), found.severity))
}

pub fn entries(report: &Report, verbose: bool) -> Vec<Entry<'_>> {
    let mut shown: Vec<_> = report.diagnostics().filter(|(_, found)| verbose || !found.is_quiet).collect();
    // Beside a leak of the same broadcast, `needless-broadcast` has given that leak its help.
    shown.sort_by_key(|(_, found)| (urgency(found), found.rule == Rule::NeedlessBroadcast));
    let (mut entries, mut known) = (Vec::<Entry>::new(), FxHashMap::default());
    for (file, diagnostic) in shown {
        let origin = diagnostic.broadcast.as_ref();
        let key =
            origin.map(|it| (std::ptr::from_ref(file), it.span, &it.name, diagnostic.rule.is_of_caches()));
        let index = key.map_or(entries.len(), |key| *known.entry(key).or_insert(entries.len()));
        match entries.get_mut(index) {
            Some(entry) => entry.others.push(diagnostic),
            None => entries.push(Entry { file, diagnostic, others: Vec::new() }),
        }
    }
    entries
}
