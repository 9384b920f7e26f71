//! What must be known of a whole project before one file is checked, and which parts of a file that makes matter.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::analysis::{Factories, Holders};
use crate::index::{FileId, Files, Library, Mode, OpenFile, Part, Search};
use crate::ir::Calls;

/// A finding needs a broadcast, which a function makes, gets from a factory, or holds from the start.
#[derive(Default)]
pub struct Survey {
    pub factories: Arc<Factories>,
    holders: Holders,
}

impl Survey {
    /// Surveys the files of `search`, given what is `known` of all the others.
    pub fn of<F: Files>(search: &Search<F>, calls: &Calls, known: &Survey) -> Survey {
        let factories = Factories::find(search, calls, &known.factories);
        let holders = match search.project.mode() {
            Mode::Fast => Holders::find(search, calls, &factories, &known.holders),
            Mode::Reference => Holders::default(),
        };
        Survey { factories, holders }
    }

    /// The parts of `file` that may call a factory or hold a broadcast.
    pub fn parts_in(&self, file: Option<FileId>) -> impl Iterator<Item = Part> {
        self.factories.callers_in(file).chain(self.holders.parts_in(file))
    }

    /// The parts of a file that may have a broadcast or a finding.
    pub fn chosen(&self, open: &OpenFile, mode: Mode) -> BTreeSet<Part> {
        if mode == Mode::Reference {
            return open.parts();
        }
        // A handle whose type is inferred along a way that the survey does not follow is still seen by its release.
        let places = open.possible_calls().into_iter().chain(open.places("destroy"));
        open.parts_at(places).into_iter().chain(self.parts_in(open.id)).collect()
    }
}
