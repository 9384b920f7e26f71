//! One project of the open files, kept in step with them and with the disk.
//!
//! Not every client reports changes on disk, so to open or save a file raises a doubt. The settings and the helpers that
//! checks have read are looked at before the answer. In a large project, the other files wait until typing pauses.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::document::Document;
use crate::project::{self, Helpers, Options, Problem, Project, Root, Settings, Tree, Update};

/// A project of up to so many files is looked at whole before each answer, which takes a few milliseconds.
const FEW_FILES: usize = 1000;

/// What may have changed on disk since it was looked at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    None,
    /// A file that no check has read. It can wait.
    Distant,
    /// Anything, though nothing is known to have changed.
    Near,
    /// Something is known to have changed.
    Reported,
}

pub struct Loaded {
    /// Buffers that are not files have neither a root nor helpers.
    on_disk: Option<(Root, Helpers)>,
    /// It has the open files' texts as they were when it was made, and the parses of helpers.
    project: Arc<Project>,
    /// The files that have changed since. A file's own text is passed to each check, so only others matter.
    changed: FxHashSet<PathBuf>,
    doubt: Doubt,
}

fn project_of(
    settings: Arc<Settings>,
    on_disk: Option<&(Root, Helpers)>,
    open: &[&Document],
) -> Arc<Project> {
    let mut tree = on_disk.map_or_else(Tree::default, |(_, helpers)| helpers.tree.clone());
    open.iter().for_each(|document| tree.overlay(document.path(), &document.text.source));
    Arc::new(Project::new(settings, tree))
}

impl Loaded {
    pub fn new(root: Option<&Root>, open: &[&Document]) -> Result<Loaded, Problem> {
        let settings = root.map(|root| Settings::load(root, &Options::default())).transpose()?;
        let on_disk = root.map(|root| (root.clone(), Helpers::of(root)));
        let project = project_of(Arc::new(settings.unwrap_or_default()), on_disk.as_ref(), open);
        Ok(Loaded { on_disk, project, changed: FxHashSet::default(), doubt: Doubt::None })
    }

    pub fn raise(&mut self, doubt: Doubt) {
        self.doubt = self.doubt.max(doubt);
    }

    pub fn note_change(&mut self, path: &Path) {
        self.changed.insert(path.to_owned());
    }

    /// A document that has its file's text changes nothing by being opened or closed.
    pub fn note_opening_or_closing(&mut self, document: &Document) {
        if !project::read_text(document.path()).is_ok_and(|text| text == document.text.source.text()) {
            self.note_change(document.path());
        }
        self.raise(Doubt::Near);
    }

    /// The client says that the file at `path` has changed on disk.
    pub fn note_report(&mut self, path: &Path) {
        self.on_disk.iter_mut().for_each(|(_, helpers)| helpers.distrust(path));
    }

    /// The project in which to check the file at `path`, up to date with every other open file.
    pub fn project_for(&mut self, path: &Path, open: &[&Document]) -> Result<Arc<Project>, Problem> {
        if self.doubt >= Doubt::Near {
            self.reload_settings(open)?;
            let is_small = self.on_disk.as_ref().is_none_or(|(_, helpers)| helpers.count() <= FEW_FILES);
            self.doubt = if is_small || self.doubt == Doubt::Reported { Doubt::None } else { Doubt::Distant };
            self.look(open);
            // A file's own check can rest on what other files make of it, which only a new survey shows.
            if self.doubt == Doubt::None && !self.changed.is_empty() {
                self.rebuild(open);
            }
        }
        if self.changed.iter().any(|changed| changed != path) {
            self.rebuild(open);
        }
        Ok(Arc::clone(&self.project))
    }

    /// Does what was left for later, and says whether any file had changed.
    pub fn settle(&mut self, open: &[&Document]) -> bool {
        if self.doubt != Doubt::Distant {
            return false;
        }
        self.doubt = Doubt::None;
        let has_news = self.look(open) || !self.changed.is_empty();
        if !self.changed.is_empty() {
            self.rebuild(open);
        }
        has_news
    }

    fn reload_settings(&mut self, open: &[&Document]) -> Result<(), Problem> {
        let Some((root, _)) = &self.on_disk else { return Ok(()) };
        let settings = Arc::new(Settings::load(root, &Options::default())?);
        self.project = match self.project.with_settings(&settings) {
            Some(project) => Arc::new(project),
            None => project_of(settings, self.on_disk.as_ref(), open),
        };
        Ok(())
    }

    /// Reads again what has changed among the files that are no longer in doubt, and says whether anything had.
    fn look(&mut self, open: &[&Document]) -> bool {
        let Some((root, helpers)) = &mut self.on_disk else { return false };
        let update = match self.doubt {
            Doubt::None => helpers.update_all(),
            _ => helpers
                .update(&Vec::from_iter(self.project.files_read().chain(open.iter().map(|it| it.path())))),
        };
        match update {
            Update::Modified(paths) if paths.is_empty() => return false,
            Update::Modified(paths) => {
                // The project would read such a file's new text, and take it for the one that it has surveyed.
                let read: FxHashSet<_> = self.project.files_read().collect();
                let has_unread = paths.iter().any(|path| !read.contains(path.as_path()));
                self.changed.extend(paths);
                if has_unread {
                    self.rebuild(open);
                }
            }
            Update::Reshaped => {
                *helpers = Helpers::of(root);
                self.rebuild(open);
            }
        }
        true
    }

    fn rebuild(&mut self, open: &[&Document]) {
        self.project = project_of(Arc::clone(&self.project.settings), self.on_disk.as_ref(), open);
        self.changed.clear();
    }
}
