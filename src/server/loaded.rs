//! One project of the open files, kept in step with them and with the disk.
//!
//! Not every client reports changes on disk, so to open or save a file raises a doubt. The settings and the helpers that
//! checks have read are looked at before the answer. In a large project, the other files wait until typing pauses.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::document::Document;
use crate::project::{Helpers, Options, Problem, Project, Root, Settings};

/// A project of up to so many files is looked at whole before each answer, which takes a few milliseconds.
const FEW_FILES: usize = 1000;

/// What may have changed on disk since it was looked at.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    None,
    /// A file that no check has read. It can wait.
    Distant,
    /// Anything, though nothing is known to have changed.
    Near,
    /// Something is known to have changed, or nothing has been read yet.
    #[default]
    Reported,
}

#[derive(Default)]
pub struct Loaded {
    /// Buffers that are not files have none.
    pub helpers: Option<Helpers>,
    settings: Arc<Settings>,
    /// It has the open files' texts as they were when it was made, and the parses of helpers. It is dropped when it is
    /// out of date, and made again for the next check.
    project: Option<Project>,
    /// The open files whose texts differ from those of `project`.
    pub edited: FxHashSet<PathBuf>,
    doubt: Doubt,
}

impl Loaded {
    pub fn new(root: Option<Root>) -> Loaded {
        Loaded { helpers: root.map(Helpers::new), ..Loaded::default() }
    }

    pub fn raise(&mut self, doubt: Doubt) {
        self.doubt = self.doubt.max(doubt);
    }

    /// The project in which to check the file at `path`, up to date with every other open file.
    pub fn project_for(&mut self, path: &Path, open: &[&Document]) -> Result<Project, Problem> {
        if self.doubt >= Doubt::Near {
            self.look(open)?;
        }
        // A file's own text is passed to each check, so while it is being typed the parses of its helpers are kept.
        self.project.take_if(|_| self.edited.iter().any(|edited| edited != path));
        let project = self.project.get_or_insert_with(|| {
            let mut tree = self.helpers.as_ref().map(Helpers::tree).cloned().unwrap_or_default();
            open.iter().for_each(|document| tree.overlay(&document.path, &document.text.source));
            self.edited.clear();
            Project::new(Arc::clone(&self.settings), tree)
        });
        Ok(project.clone())
    }

    /// Reads the settings again, and the files that cannot wait.
    fn look(&mut self, open: &[&Document]) -> Result<(), Problem> {
        let Some(helpers) = &mut self.helpers else { return Ok(()) };
        self.settings = Arc::new(Settings::load(&helpers.root, &Options::default())?);
        let changes = if self.doubt == Doubt::Reported || helpers.tree().paths().len() <= FEW_FILES {
            self.doubt = Doubt::None;
            usize::from(helpers.update_all())
        } else {
            self.doubt = Doubt::Distant;
            let near =
                self.project.iter().flat_map(Project::files_read).chain(open.iter().map(|it| &*it.path));
            near.filter(|path| helpers.update(path)).count()
        };
        // A file's own check can rest on what other files make of it, so here an edit of any file counts.
        let current = self.project.take().filter(|_| changes == 0 && self.edited.is_empty());
        self.project = current.and_then(|project| project.with_settings(&self.settings));
        Ok(())
    }

    /// Looks at the files that were left for later, and says whether any had changed.
    pub fn settle(&mut self) -> bool {
        if self.doubt != Doubt::Distant {
            return false;
        }
        self.doubt = Doubt::None;
        let has_changed = self.helpers.as_mut().is_some_and(Helpers::update_all);
        self.project.take_if(|_| has_changed);
        has_changed
    }
}
