//! Finds the files that may use a name, and opens them.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::digest::{Digest, Key};
use super::{FileId, Files, Library, Mode, OpenFile, Project};

/// The files in which a fixed point looks for the users of a name: all of a project's, or one text alone.
pub struct Search<'p, F> {
    pub project: &'p Project<F>,
    /// A text that differs from the project's file, as it does in an editor or after a fix.
    alone: Option<(&'p OpenFile, Digest)>,
    /// By file: it is searched. Without this, all are.
    among: Option<&'p [bool]>,
}

impl<'p, F: Files> Search<'p, F> {
    pub fn everywhere(project: &'p Project<F>) -> Self {
        Search { project, alone: None, among: None }
    }

    pub fn among(project: &'p Project<F>, files: &'p [bool]) -> Self {
        Search { among: Some(files), ..Search::everywhere(project) }
    }

    pub fn within(project: &'p Project<F>, text: &'p OpenFile, source: &str) -> Self {
        Search { project, alone: Some((text, Digest::of(source))), among: None }
    }

    fn files(&self, test: impl Fn(&Digest) -> bool) -> Vec<&'p OpenFile> {
        match &self.alone {
            Some((text, digest)) if self.project.mode() == Mode::Reference || test(digest) => vec![text],
            Some(_) => Vec::new(),
            None => self.open_all(&self.project.chosen(test)),
        }
    }

    fn open_all(&self, files: &[FileId]) -> Vec<&'p OpenFile> {
        let searched = files.par_iter().filter(|file| self.among.is_none_or(|among| among[file.index()]));
        searched.filter_map(|&file| self.project.open(file)).collect()
    }

    /// The inverted index can answer in place of the digests.
    fn is_indexed(&self) -> bool {
        self.alone.is_none() && self.project.mode() == Mode::Fast
    }

    /// It is a search of the whole project, whose results later searches of one text build on.
    pub fn is_everywhere(&self) -> bool {
        self.alone.is_none()
    }

    pub(super) fn own_words(&self) -> &[Key] {
        self.alone.as_ref().map_or(&[], |(_, digest)| digest.words())
    }

    /// The file that `id` stands for in this search.
    pub fn open(&self, id: Option<FileId>) -> Option<&'p OpenFile> {
        match self.alone {
            Some((text, _)) => Some(text),
            None => self.project.open(id?),
        }
    }

    pub fn calling_broadcast(&self) -> Vec<&'p OpenFile> {
        self.files(|digest| digest.calls_broadcast)
    }

    pub fn all(&self) -> Vec<&'p OpenFile> {
        self.files(|_| true)
    }

    pub fn naming(&self, name: &str) -> Vec<&'p OpenFile> {
        let key = Key::of(name);
        if self.is_indexed() {
            self.open_all(&self.project.having(key))
        } else {
            self.files(|it| it.may_name(key))
        }
    }

    /// The files that may have `name`, and also the name of `class`, of a subclass or of an alias.
    pub fn naming_member(&self, class: &str, name: &str) -> Vec<&'p OpenFile> {
        let own: Vec<_> = self.alone.iter().flat_map(|(_, digest)| digest.heirs()).collect();
        let name = Key::of(name);
        if self.alone.as_ref().is_some_and(|(_, digest)| !digest.may_name(name)) {
            return Vec::new();
        }
        let classes = self.project.with_heirs(&[class], &own);
        let has_class = |digest: &Digest| classes.iter().any(|&class| digest.may_name(class));
        if !self.is_indexed() {
            return self.files(|digest| digest.may_name(name) && has_class(digest));
        }
        // Either the member or its class may have a name that most files have, so the search starts from the rarer.
        let mut files = Vec::new();
        if self.project.are_rarer(&classes, name) {
            files.extend(classes.iter().flat_map(|&class| self.project.having(class)));
            files.sort_unstable();
            files.dedup();
            files.retain(|&file| self.project.digest(file).may_name(name));
        } else {
            files.extend(
                self.project.having(name).into_iter().filter(|&it| has_class(self.project.digest(it))),
            );
        }
        self.open_all(&files)
    }

    /// `name`, and every name that an import, an export or a type alias may give it, at any remove.
    pub fn spellings(&self, name: &str) -> Vec<String> {
        let own = self.alone.as_ref().map_or(&[][..], |(_, digest)| &digest.aliases);
        let (mut seen, mut all, mut todo) = (FxHashSet::default(), Vec::new(), vec![name]);
        while let Some(name) = todo.pop() {
            if seen.insert(name) {
                all.push(name.to_owned());
                todo.extend(self.project.aliases.get(name).into_iter().flatten().map(|alias| &**alias));
                todo.extend(
                    own.iter().filter(|(original, _)| **original == *name).map(|(_, alias)| &**alias),
                );
            }
        }
        all
    }
}
