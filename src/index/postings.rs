//! Finds the files that have a word. The first few searches read every digest, and later ones an inverted index.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::digest::{Digest, Key};
use crate::source::FileId;

/// To build the index costs about as much as so many searches without it. The check of one file seldom makes more.
const SEARCHES_WITHOUT_INDEX: usize = 48;

/// A bucket has about so many entries, apart from those of a common word.
const BUCKET_SIZE: usize = 16;

#[derive(Default)]
pub(super) struct Postings {
    searches: AtomicUsize,
    buckets: OnceLock<Buckets>,
}

impl Postings {
    pub fn files_with(&self, key: Key, digests: &[Digest]) -> Vec<FileId> {
        let is_worth_an_index = self.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_WITHOUT_INDEX;
        let mut files = if is_worth_an_index && !key.is_operator() {
            self.buckets.get_or_init(|| Buckets::of(digests)).get(key).to_vec()
        } else {
            (0..digests.len()).map(FileId::new).collect()
        };
        files.dedup();
        files.retain(|file| digests[file.index()].may_name(key));
        files
    }
}

/// Each file is in the bucket of each of its words. A bucket keeps the order of the files.
struct Buckets {
    /// Where each bucket starts in `entries`, and where the last one ends.
    starts: Vec<usize>,
    entries: Vec<FileId>,
}

impl Buckets {
    fn of(digests: &[Digest]) -> Buckets {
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
        Buckets { starts, entries }
    }

    /// The files that have the word, among a few others. They are in order, and some are there more than once.
    fn get(&self, key: Key) -> &[FileId] {
        let bucket = key.bucket(self.starts.len() - 1);
        &self.entries[self.starts[bucket]..self.starts[bucket + 1]]
    }
}
