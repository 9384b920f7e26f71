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

/// A memo whose questions nest only so deep. A question is about a subject `S`, in some detail `D`. One that is past
/// that depth, or inside another about the same subject, gets `None`.
///
/// An answer that rests on such a `None` is cut short, and serves only those who ask at the same depth. A whole answer
/// serves only those who have the depth left to find it. So what was asked earlier does not move the limit.
pub struct DepthMemo<S, D, V> {
    limit: usize,
    /// Each with the depth that it took.
    whole: RefCell<FxHashMap<(S, D), (V, usize)>>,
    /// By the depth at which they were asked.
    cut_short: RefCell<FxHashMap<(S, D, usize), V>>,
    open: RefCell<FxHashSet<S>>,
    /// The greatest depth that the innermost open question has needed, or `usize::MAX` if it is cut short.
    needed: Cell<usize>,
}

impl<S: Hash + Eq + Copy, D: Hash + Eq + Copy, V: Clone> DepthMemo<S, D, V> {
    pub fn new(limit: usize) -> Self {
        let (whole, cut_short, open, needed) = Default::default();
        DepthMemo { limit, whole, cut_short, open, needed }
    }

    pub fn get(&self, subject: S, detail: D, compute: impl FnOnce() -> V) -> Option<V> {
        let before = self.needed.get();
        let (answer, needed) = self.answer(subject, detail, compute);
        self.needed.set(before.max(needed));
        answer
    }

    /// The answer, and the depth that it needs.
    fn answer(&self, subject: S, detail: D, compute: impl FnOnce() -> V) -> (Option<V>, usize) {
        let depth = self.open.borrow().len();
        if depth >= self.limit || self.open.borrow().contains(&subject) {
            return (None, usize::MAX);
        } else if let Some((value, taken)) = self.whole.borrow().get(&(subject, detail))
            && depth + taken <= self.limit
        {
            return (Some(value.clone()), depth + taken);
        } else if let Some(value) = self.cut_short.borrow().get(&(subject, detail, depth)) {
            return (Some(value.clone()), usize::MAX);
        }
        self.open.borrow_mut().insert(subject);
        self.needed.set(depth + 1);
        let (value, needed) = (with_stack(compute), self.needed.get());
        self.open.borrow_mut().remove(&subject);
        if needed == usize::MAX {
            self.cut_short.borrow_mut().insert((subject, detail, depth), value.clone());
        } else {
            self.whole.borrow_mut().insert((subject, detail), (value.clone(), needed - depth));
        }
        (Some(value), needed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the chain from `link` down to 0 is seen to its end.
    fn reaches_end(memo: &DepthMemo<u32, (), bool>, link: u32) -> bool {
        memo.get(link, (), || link == 0 || reaches_end(memo, link - 1)).unwrap_or(false)
    }

    #[test]
    fn an_answer_that_was_cut_short_does_not_serve_a_nearer_question() {
        let memo = DepthMemo::new(3);
        assert!(!reaches_end(&memo, 4));
        assert!(reaches_end(&memo, 2));
    }

    #[test]
    fn an_earlier_answer_does_not_move_the_limit() {
        let memo = DepthMemo::new(3);
        assert_eq!([0, 1, 2, 3].map(|link| reaches_end(&memo, link)), [true, true, true, false]);
    }

    #[test]
    fn a_subject_is_open_in_every_detail() {
        let memo = DepthMemo::new(3);
        assert_eq!(memo.get('f', "little", || true), Some(true));
        assert_eq!(memo.get('f', "much", || memo.get('f', "little", || true).is_some()), Some(false));
    }
}
