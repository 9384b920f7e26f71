//! Remembers the answers to questions that lead to further questions.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::with_stack;

/// A question that is asked again while it is being answered gets `None`.
pub struct Memo<K, V>(RefCell<FxHashMap<K, Option<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> Option<V> {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), None);
        let value = with_stack(compute);
        self.0.borrow_mut().insert(key, Some(value.clone()));
        Some(value)
    }

    pub fn forget(&self, key: &K) {
        self.0.borrow_mut().remove(key);
    }
}

/// A memo whose questions nest only so deep. A question past that depth, or inside itself, gets `None`.
///
/// An answer that rests on such a `None` is cut short. It serves only those who ask at the same depth, so a
/// question that starts nearer to its answer never gets less than it would have found alone.
pub struct DepthMemo<K, V> {
    limit: usize,
    /// A whole answer has no depth.
    answers: RefCell<FxHashMap<(K, Option<usize>), V>>,
    open: RefCell<FxHashSet<K>>,
    /// How many questions have got `None`, or an answer that was cut short.
    cuts: Cell<usize>,
}

impl<K: Hash + Eq + Copy, V: Clone> DepthMemo<K, V> {
    pub fn new(limit: usize) -> Self {
        DepthMemo { limit, answers: RefCell::default(), open: RefCell::default(), cuts: Cell::new(0) }
    }

    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> Option<V> {
        let (depth, cuts) = (self.open.borrow().len(), self.cuts.get());
        let known = |depth| self.answers.borrow().get(&(key, depth)).cloned();
        if let Some(whole) = known(None) {
            return Some(whole);
        }
        let partial = known(Some(depth));
        if partial.is_some() || depth >= self.limit || !self.open.borrow_mut().insert(key) {
            self.cuts.set(cuts + 1);
            return partial;
        }
        let value = with_stack(compute);
        self.open.borrow_mut().remove(&key);
        self.answers.borrow_mut().insert((key, (self.cuts.get() > cuts).then_some(depth)), value.clone());
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the chain from `link` down to 0 is seen to its end.
    fn reaches_end(memo: &DepthMemo<u32, bool>, link: u32) -> bool {
        memo.get(link, || link == 0 || reaches_end(memo, link - 1)).unwrap_or(false)
    }

    #[test]
    fn an_answer_that_was_cut_short_does_not_serve_a_nearer_question() {
        let memo = DepthMemo::new(3);
        assert!(!reaches_end(&memo, 4));
        assert!(reaches_end(&memo, 2));
    }
}
