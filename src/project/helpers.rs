//! The files of a root as the language server last read them, which it brings up to date without reading them all again.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::slice::from_ref;
use std::sync::atomic::AtomicUsize;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::walk::{Purpose, stamps, walk};
use super::{Root, Tree};

/// A file's size and time of change. A file whose stamp is the same is taken to be unchanged.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        Stamp(metadata.len(), metadata.modified().ok())
    }

    pub fn at(path: &Path) -> Stamp {
        path.metadata().map(|metadata| Stamp::of(&metadata)).unwrap_or_default()
    }
}

pub struct Helpers {
    pub tree: Tree,
    /// The folder that was walked.
    top: PathBuf,
    stamps: FxHashMap<PathBuf, Stamp>,
}

/// What has happened on disk.
pub enum Update {
    /// These files have changed, if any, and have been read again.
    Modified(Vec<PathBuf>),
    /// A file has come or gone, so the tree must be made anew.
    Reshaped,
}

impl Helpers {
    /// The files among which those of `root` find their helpers.
    pub fn of(root: &Root) -> Helpers {
        let purpose = Purpose { folders: &[], keeps_stamps: true, progress: &AtomicUsize::new(0) };
        let whole = walk(from_ref(&root.top), purpose);
        let (top, walk) = if whole.covers(root) {
            (&root.top, whole)
        } else {
            (&root.folder, walk(from_ref(&root.folder), purpose))
        };
        Helpers { tree: walk.tree, top: top.clone(), stamps: walk.stamps.into_iter().collect() }
    }

    pub fn count(&self) -> usize {
        self.stamps.len()
    }

    fn has(&self, path: &Path) -> bool {
        self.stamps.contains_key(path)
    }

    /// The next update reads the file at `path` again, whatever its stamp.
    pub fn distrust(&mut self, path: &Path) {
        self.stamps.get_mut(path).into_iter().for_each(|stamp| *stamp = Stamp(u64::MAX, None));
    }

    /// Lists every folder again, and reads the files whose stamps have changed.
    pub fn update_all(&mut self) -> Update {
        let found = stamps(&self.top);
        if found.len() != self.count() || !found.iter().all(|(path, _)| self.has(path)) {
            return Update::Reshaped;
        }
        self.update_with(found)
    }

    /// The same for `paths` alone.
    pub fn update(&mut self, paths: &[&Path]) -> Update {
        let known = paths.par_iter().filter(|path| self.has(path));
        let found: Vec<_> = known.map(|path| (path.to_path_buf(), Stamp::at(path))).collect();
        let is_gone =
            |(path, stamp): &(PathBuf, Stamp)| *stamp == Stamp::default() && self.stamps[path] != *stamp;
        if found.iter().any(is_gone) { Update::Reshaped } else { self.update_with(found) }
    }

    fn update_with(&mut self, mut found: Vec<(PathBuf, Stamp)>) -> Update {
        found.retain(|(path, stamp)| {
            self.stamps.get_mut(path).is_some_and(|old| std::mem::replace(old, *stamp) != *stamp)
        });
        let modified: Vec<_> = found.into_iter().map(|(path, _)| path).collect();
        modified.iter().for_each(|path| self.tree.reread(path));
        Update::Modified(modified)
    }
}
