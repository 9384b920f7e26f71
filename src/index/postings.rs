//! An inverted index, which gives the files that have a word without a look at every file's digest.

use super::digest::{Digest, Key};
use crate::source::FileId;

/// A bucket has about so many entries, apart from those of a common word.
const BUCKET_SIZE: usize = 16;

/// Each file is in the bucket of each of its words. A bucket keeps the order of the files.
pub(super) struct Postings {
    /// Where each bucket starts in `entries`, and where the last one ends.
    starts: Vec<usize>,
    entries: Vec<FileId>,
}

impl Postings {
    pub fn of(digests: &[Digest]) -> Postings {
        let count: usize = digests.iter().map(|digest| digest.words().len()).sum();
        let buckets = count / BUCKET_SIZE + 1;
        let mut starts = vec![0; buckets + 1];
        digests.iter().flat_map(Digest::words).for_each(|key| starts[key.bucket(buckets) + 1] += 1);
        (1..=buckets).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let (mut free, mut entries) = (starts.clone(), vec![FileId::new(0); count]);
        for (index, digest) in digests.iter().enumerate() {
            for &key in digest.words() {
                let next = &mut free[key.bucket(buckets)];
                entries[*next] = FileId::new(index);
                *next += 1;
            }
        }
        Postings { starts, entries }
    }

    /// The files that have the word, among a few others. They are in order, and some are there more than once.
    pub fn bucket(&self, key: Key) -> &[FileId] {
        let bucket = key.bucket(self.starts.len() - 1);
        &self.entries[self.starts[bucket]..self.starts[bucket + 1]]
    }
}
