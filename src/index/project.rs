//! The other files of the project, each outlined when a question first leads to it.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::digest::{Digest, Key, Relation};
use crate::syntax::File;

/// One of the Scala files under a project's root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    /// The file whose digest is at `index` in [`Files::digests`].
    pub fn new(index: usize) -> FileId {
        FileId(u32::try_from(index).expect("a project has fewer than four billion files"))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Every Scala file under one project root. The analysis reaches other files through this alone.
pub trait Files: Sync {
    fn digests(&self) -> &[Digest];

    /// The file's text, or `None` if it cannot be read.
    fn text(&self, file: FileId) -> Option<String>;
}

/// A project, whatever keeps its files. A list of files is sorted, and may have too many but never too few.
pub trait Library {
    /// How many files there are.
    fn len(&self) -> usize;

    fn file(&self, file: FileId) -> Option<&File>;

    /// The file's leading package clauses, joined by dots. Each of its definitions is in that package, or in
    /// one that a `package p { … }` or a package object opens inside it.
    fn package(&self, file: FileId) -> &str;

    /// The files that may have a `def` of this name.
    fn defining_function(&self, name: &str) -> Vec<FileId>;

    /// The files that may define a class, trait, object, enum or type alias of this name.
    fn defining_template(&self, name: &str) -> Vec<FileId>;

    /// The files that may have a direct subclass, named or anonymous, of a class with this simple name, even
    /// under an alias. A lambda that stands for a trait with one method does not name it, and is not found.
    fn extending(&self, name: &str) -> Vec<FileId>;

    /// The files whose code may have this name anywhere.
    fn calling(&self, name: &str) -> Vec<FileId>;
}

pub struct Project<F> {
    files: F,
    outlined: Vec<OnceLock<Option<Box<File>>>>,
    /// The relations of all files, sorted.
    relations: OnceLock<Vec<(Key, Relation, FileId)>>,
    /// The aliases of all files, sorted.
    aliases: OnceLock<Vec<(Key, Key)>>,
}

impl<F: Files> Project<F> {
    pub fn new(files: F) -> Self {
        let outlined = files.digests().iter().map(|_| OnceLock::new()).collect();
        Project { files, outlined, relations: OnceLock::new(), aliases: OnceLock::new() }
    }

    pub fn files(&self) -> &F {
        &self.files
    }

    pub fn digests(&self) -> impl Iterator<Item = (FileId, &Digest)> {
        self.files.digests().iter().enumerate().map(|(index, digest)| (FileId::new(index), digest))
    }

    fn related(&self, relation: Relation, key: Key) -> impl Iterator<Item = FileId> {
        let all = self.relations.get_or_init(|| {
            sorted(self.digests().flat_map(|(file, digest)| {
                digest.relations.iter().map(move |&(relation, key)| (key, relation, file))
            }))
        });
        let first = all.partition_point(|entry| (entry.0, entry.1) < (key, relation));
        all[first..]
            .iter()
            .take_while(move |entry| (entry.0, entry.1) == (key, relation))
            .map(|entry| entry.2)
    }

    /// `name`, and every name that may stand for it somewhere in the project.
    fn with_aliases(&self, name: &str) -> FxHashSet<Key> {
        let all = self
            .aliases
            .get_or_init(|| sorted(self.digests().flat_map(|(_, digest)| digest.aliases.iter().copied())));
        let (mut keys, mut todo) = (FxHashSet::default(), vec![Key::of(name)]);
        while let Some(key) = todo.pop() {
            if keys.insert(key) {
                let first = all.partition_point(|entry| entry.0 < key);
                todo.extend(all[first..].iter().take_while(|entry| entry.0 == key).map(|entry| entry.1));
            }
        }
        keys
    }
}

fn sorted<T: Ord>(entries: impl Iterator<Item = T>) -> Vec<T> {
    let mut all: Vec<T> = entries.collect();
    all.sort_unstable();
    all.dedup();
    all
}

impl<F: Files> Library for Project<F> {
    fn len(&self) -> usize {
        self.outlined.len()
    }

    fn file(&self, file: FileId) -> Option<&File> {
        let outline = || Some(Box::new(File::new(self.files.text(file)?)));
        self.outlined[file.index()].get_or_init(outline).as_deref()
    }

    fn package(&self, file: FileId) -> &str {
        &self.files.digests()[file.index()].package
    }

    fn defining_function(&self, name: &str) -> Vec<FileId> {
        self.related(Relation::DefinesFunction, Key::of(name)).collect()
    }

    fn defining_template(&self, name: &str) -> Vec<FileId> {
        self.related(Relation::DefinesTemplate, Key::of(name)).collect()
    }

    fn extending(&self, name: &str) -> Vec<FileId> {
        sorted(self.with_aliases(name).into_iter().flat_map(|key| self.related(Relation::Extends, key)))
    }

    fn calling(&self, name: &str) -> Vec<FileId> {
        self.digests().filter(|(_, digest)| digest.may_name(name)).map(|(file, _)| file).collect()
    }
}
