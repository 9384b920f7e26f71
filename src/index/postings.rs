//! An inverted index, which gives the files that have a word without a look at every file's digest.

use super::digest::{Digest, Key};
use crate::source::FileId;

/// A bucket has about so many entries, apart from those of a common word.
const BUCKET_SIZE: usize = 32;

/// Every pair of a word and a file, sorted into buckets by the word's key. A bucket keeps the order of the files.
pub(super) struct Postings {
    /// Where each bucket starts in `entries`, and where the last one ends.
    starts: Vec<usize>,
    entries: Vec<(Key, FileId)>,
}

impl Postings {
    pub fn of<'d>(digests: impl Iterator<Item = &'d Digest> + Clone) -> Postings {
        let count: usize = digests.clone().map(|digest| digest.words().len()).sum();
        let buckets = count / BUCKET_SIZE + 1;
        let mut starts = vec![0; buckets + 1];
        digests.clone().flat_map(Digest::words).for_each(|key| starts[key.bucket(buckets) + 1] += 1);
        (1..=buckets).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let (mut free, mut entries) = (starts.clone(), vec![(Key::default(), FileId::new(0)); count]);
        for (index, digest) in digests.enumerate() {
            for &key in digest.words() {
                let next = &mut free[key.bucket(buckets)];
                entries[*next] = (key, FileId::new(index));
                *next += 1;
            }
        }
        Postings { starts, entries }
    }

    fn bucket(&self, key: Key) -> &[(Key, FileId)] {
        let bucket = key.bucket(self.starts.len() - 1);
        &self.entries[self.starts[bucket]..self.starts[bucket + 1]]
    }

    /// No more files than this have the word.
    pub fn at_most(&self, key: Key) -> usize {
        self.bucket(key).len()
    }

    /// The files that have the word, in order.
    pub fn files(&self, key: Key) -> Vec<FileId> {
        let mut files: Vec<_> = self.bucket(key).iter().filter(|it| it.0 == key).map(|it| it.1).collect();
        files.dedup();
        files
    }
}
