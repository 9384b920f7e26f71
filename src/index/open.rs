//! A file that has been read and outlined, with the places where its code has each name.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::FileId;
use super::clauses::may_be_method;
use super::code::{each_word, first_word};
use super::digest::Key;
use crate::syntax::{Dialect, File, ItemId, TemplateId};

/// A piece of a file that is parsed by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Item(ItemId),
    Header(TemplateId),
}

/// The places of each word, as lists that are linked from the last place to the first.
#[derive(Default)]
struct Places {
    last: FxHashMap<Key, u32>,
    /// An offset, and the index of the place before it. A word's first place has an index past the end.
    links: Vec<(u32, u32)>,
}

impl Places {
    fn of(text: &str) -> Places {
        let mut places = Places::default();
        places.last.reserve(text.len() / 128);
        each_word(text, &mut |word| {
            let key = Key::of_word(&text.as_bytes()[word.range()]);
            let before = places.last.insert(key, places.links.len() as u32);
            places.links.push((word.start as u32, before.unwrap_or(u32::MAX)));
        });
        places.links.shrink_to_fit();
        places
    }

    fn of_word(&self, word: &str) -> impl Iterator<Item = usize> {
        let link = |index: u32| self.links.get(index as usize).copied();
        let last = self.last.get(&Key::of(word)).copied().and_then(link);
        std::iter::successors(last, move |&(_, before)| link(before)).map(|(offset, _)| offset as usize)
    }
}

pub struct OpenFile {
    /// The file of the project that it is, or that it stands in for.
    pub id: Option<FileId>,
    pub file: File,
    places: OnceLock<Places>,
}

impl OpenFile {
    pub fn new(id: Option<FileId>, source: String, dialect: Option<Dialect>) -> OpenFile {
        let mut file = File::new(source);
        (file.id, file.dialect) = (id, dialect);
        OpenFile { id, file, places: OnceLock::new() }
    }

    /// The offsets at which its code may have `name`, in order.
    pub fn places(&self, name: &str) -> Vec<usize> {
        self.last_places(name, usize::MAX)
    }

    /// The last `count` of those.
    pub fn last_places(&self, name: &str, count: usize) -> Vec<usize> {
        let text = self.file.text();
        let mut places: Vec<_> = match first_word(name) {
            Some(word) => self
                .places
                .get_or_init(|| Places::of(text))
                .of_word(word)
                .filter(|&at| text[at..].starts_with(word))
                .take(count)
                .collect(),
            // A stray backquote is a name with no text, which would be found inside every character.
            None if name.is_empty() => Vec::new(),
            None => memmem::rfind_iter(text.as_bytes(), name).take(count).collect(),
        };
        places.reverse();
        places
    }

    pub fn part_at(&self, offset: usize) -> Option<Part> {
        let templates = self.file.templates();
        let header = || {
            let template = templates.partition_point(|it| it.header.start <= offset).checked_sub(1)?;
            (offset < templates[template].header.end).then_some(Part::Header(template))
        };
        self.file.item_at(offset).map(Part::Item).or_else(header)
    }

    pub fn parts_at(&self, offsets: impl IntoIterator<Item = usize>) -> BTreeSet<Part> {
        offsets.into_iter().filter_map(|offset| self.part_at(offset)).collect()
    }

    pub fn parts(&self) -> BTreeSet<Part> {
        let items = (0..self.file.items().len()).map(Part::Item);
        items.chain((0..self.file.templates().len()).map(Part::Header)).collect()
    }

    /// The offsets of the word `broadcast` wherever it may be a method: a call, or a method value.
    pub fn possible_calls(&self) -> Vec<usize> {
        let text = self.file.text();
        let mut places = self.places("broadcast");
        places.retain(|&at| may_be_method(text, at + "broadcast".len()));
        places
    }
}
