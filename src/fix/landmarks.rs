//! Indexes the broadcasts of a function by the nodes and variables that concern them.

use rustc_hash::FxHashMap;

use crate::analysis::Analysed;
use crate::ir::{NodeId, Var};

/// The subjects that each node releases, that each variable has held, and that each assignment replaces.
#[derive(Default)]
pub struct Landmarks {
    pub released_at: FxHashMap<NodeId, Vec<usize>>,
    pub held_in: FxHashMap<Var, Vec<usize>>,
    pub replaced_at: FxHashMap<NodeId, Vec<usize>>,
}

impl Landmarks {
    pub fn of(analysed: &Analysed) -> Self {
        let mut landmarks = Landmarks::default();
        for (index, subject) in analysed.subjects.iter().enumerate() {
            for &node in subject.outcome.releases.keys() {
                landmarks.released_at.entry(node).or_default().push(index);
            }
            for &(var, _) in &subject.outcome.names {
                landmarks.held_in.entry(var).or_default().push(index);
            }
            for &node in subject.outcome.replaced.keys() {
                landmarks.replaced_at.entry(node).or_default().push(index);
            }
        }
        landmarks
    }
}
