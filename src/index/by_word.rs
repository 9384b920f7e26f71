//! Files things under the words that a text must have to use them.
//!
//! An edited text is checked against all that is known of the project. This finds the few things that concern it, in
//! time that grows with the text and not with the project.

use rustc_hash::FxHashMap;

use super::digest::Key;
use super::{Files, Search};

pub struct ByWord<T>(FxHashMap<Key, Vec<T>>);

impl<T> Default for ByWord<T> {
    fn default() -> Self {
        ByWord(FxHashMap::default())
    }
}

impl<T: Clone + Ord> ByWord<T> {
    pub fn insert(&mut self, name: &str, thing: T) {
        self.0.entry(Key::of(name)).or_default().push(thing);
    }

    /// Files `thing` for the texts that have `name`, and also the name of `class` or of an heir.
    pub fn insert_member<F: Files>(&mut self, search: &Search<F>, class: &str, name: &str, thing: &T) {
        let (name, classes) = (Key::of(name), search.project.with_heirs(&[class], &[]));
        let keys =
            if search.project.are_rarer(&classes, name) { Vec::from_iter(classes) } else { vec![name] };
        keys.into_iter().for_each(|key| self.0.entry(key).or_default().push(thing.clone()));
    }

    /// The things that the one text of `search` may use. A search of the whole project starts with none.
    pub fn used_in<F: Files>(&self, search: &Search<F>) -> Vec<T> {
        let keys = search.own_words().iter().copied().chain([Key::OPERATOR]);
        let mut things: Vec<_> = keys.filter_map(|key| self.0.get(&key)).flatten().cloned().collect();
        things.sort_unstable();
        things.dedup();
        things
    }
}
