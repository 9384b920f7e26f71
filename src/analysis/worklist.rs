//! The parts of files that a fixed point has yet to look at.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::index::{FileId, OpenFile, Part};

/// Some parts of some files.
pub(super) type Chosen<'p> = BTreeMap<Option<FileId>, (&'p OpenFile, BTreeSet<Part>)>;

pub(super) fn choose<'p>(chosen: &mut Chosen<'p>, open: &'p OpenFile, parts: BTreeSet<Part>) {
    if !parts.is_empty() {
        chosen.entry(open.id).or_insert_with(|| (open, BTreeSet::new())).1.extend(parts);
    }
}

/// The parts that have been looked at least often come first. So a function that calls every link of a chain waits for
/// the chain's end, and is not looked at again for each link.
#[derive(Default)]
pub(super) struct Worklist<'p> {
    /// By how often they have been taken.
    waiting: BTreeMap<usize, Chosen<'p>>,
    taken: FxHashMap<(Option<FileId>, Part), usize>,
}

impl<'p> Worklist<'p> {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn add(&mut self, chosen: Chosen<'p>) {
        for (file, (open, parts)) in chosen {
            for part in parts {
                let times = self.taken.get(&(file, part)).copied().unwrap_or(0);
                choose(self.waiting.entry(times).or_default(), open, [part].into());
            }
        }
    }

    pub fn take(&mut self) -> Chosen<'p> {
        let (times, chosen) = self.waiting.pop_first().unwrap_or_default();
        for (&file, (_, parts)) in &chosen {
            self.taken.extend(parts.iter().map(|&part| ((file, part), times + 1)));
        }
        chosen
    }
}
