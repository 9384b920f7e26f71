//! The other files of the project, each outlined when a question first leads to it.

use std::sync::OnceLock;

use super::digest::{Defined, Digest, key};
use crate::syntax::File;

/// Every Scala file under one project root, numbered from 0. The analysis reaches other files through this alone.
pub trait Files: Sync {
    fn digests(&self) -> &[Digest];

    /// The file's text, or `None` if it cannot be read.
    fn text(&self, file: usize) -> Option<String>;
}

pub struct Project<F> {
    files: F,
    outlined: Vec<OnceLock<Option<Box<File>>>>,
    /// Sorted: a definition's key in the high half, its file in the low one.
    definitions: OnceLock<Vec<u64>>,
}

/// A project, whatever keeps its files.
pub trait Library {
    fn file(&self, file: usize) -> Option<&File>;

    /// The files that may define a function of this name.
    fn defining_function(&self, name: &str) -> Vec<usize>;

    /// The files that may define a class or object of this name.
    fn defining_template(&self, name: &str) -> Vec<usize>;
}

impl<F: Files> Project<F> {
    pub fn new(files: F) -> Self {
        let outlined = files.digests().iter().map(|_| OnceLock::new()).collect();
        Project { files, outlined, definitions: OnceLock::new() }
    }

    pub fn files(&self) -> &F {
        &self.files
    }

    fn defining(&self, kind: Defined, name: &str) -> Vec<usize> {
        let definitions = self.definitions.get_or_init(|| {
            let digests = self.files.digests().iter().zip(0_u64..);
            let mut all: Vec<u64> = digests
                .flat_map(|(digest, file)| digest.defines.iter().map(move |&key| u64::from(key) << 32 | file))
                .collect();
            all.sort_unstable();
            all.dedup();
            all
        });
        let key = u64::from(key(kind, name.as_bytes()));
        let first = definitions.partition_point(|entry| entry >> 32 < key);
        definitions[first..]
            .iter()
            .take_while(|&entry| entry >> 32 == key)
            .map(|&entry| entry as u32 as usize)
            .collect()
    }
}

impl<F: Files> Library for Project<F> {
    fn file(&self, file: usize) -> Option<&File> {
        self.outlined[file].get_or_init(|| Some(Box::new(File::new(self.files.text(file)?)))).as_deref()
    }

    fn defining_function(&self, name: &str) -> Vec<usize> {
        self.defining(Defined::Function, name)
    }

    fn defining_template(&self, name: &str) -> Vec<usize> {
        self.defining(Defined::Template, name)
    }
}
