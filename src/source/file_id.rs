//! Names one file among a project's.

/// One of the Scala files under a project's root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    /// The file at `index` in the project's sorted list of files.
    pub fn new(index: usize) -> FileId {
        FileId(u32::try_from(index).expect("a project has fewer than four billion files"))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}
