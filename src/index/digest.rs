//! What is remembered of every file in the project, so that few of them need be read again.
//!
//! A digest is made from code alone, without comments and strings. Each answer may be yes too often, never no.

use std::hash::Hasher;

use memchr::memmem;
use rustc_hash::FxHasher;

use super::clauses;
use super::code::{each_word, first_word};
use crate::syntax::{MAGIC, without_comments};

/// The hash of a name's first word. All operators share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(u64);

impl Key {
    pub fn of(name: &str) -> Key {
        Key::of_word(first_word(name).unwrap_or_default().as_bytes())
    }

    pub fn of_word(word: &[u8]) -> Key {
        let mut hasher = FxHasher::default();
        hasher.write(word);
        Key(hasher.finish())
    }
}

/// What a file does with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Relation {
    DefinesFunction,
    DefinesTemplate,
    Extends,
}

/// A set of words as a blocked Bloom filter, which takes an eighth of the size of the text.
#[derive(Clone, Debug, Default)]
struct Words(Box<[u64]>);

impl Words {
    fn for_text(length: usize) -> Words {
        Words(vec![0; (length / 64).max(16)].into())
    }

    /// The block that holds `key`, and its four bits there.
    fn place(&self, Key(key): Key) -> (usize, u64) {
        let bits = [0, 6, 12, 18].into_iter().fold(0, |bits, shift| bits | 1 << (key >> shift & 63));
        ((((key >> 32) * self.0.len() as u64) >> 32) as usize, bits)
    }

    fn insert(&mut self, key: Key) {
        let (block, bits) = self.place(key);
        self.0[block] |= bits;
    }

    fn may_contain(&self, key: Key) -> bool {
        let (block, bits) = self.place(key);
        self.0.get(block).is_some_and(|block| block & bits == bits)
    }
}

/// A small index of one file's code: what it defines, what it extends and what it calls.
#[derive(Clone, Debug, Default)]
pub struct Digest {
    pub(super) package: Box<str>,
    pub(super) relations: Vec<(Relation, Key)>,
    /// Each name that a `type`, an `import` or an `export` gives another name, and that other name.
    pub(super) aliases: Vec<(Box<str>, Box<str>)>,
    /// Each parent that it names, with the class, trait or object that was last opened before it.
    subclasses: Vec<(Key, Key)>,
    last_template: Option<Key>,
    words: Words,
    /// Some `broadcast` in it may be a method, or may lie behind a comment or string that is never closed.
    pub calls_broadcast: bool,
}

impl Digest {
    pub fn of(source: &str) -> Digest {
        // Blanking the comments takes a pass of its own, which only notebooks, scripts and faulty files need.
        let is_plain =
            !source.starts_with(['#', ':']) && memmem::find(source.as_bytes(), MAGIC.as_ref()).is_none();
        if is_plain && let (digest, true) = Digest::of_code(source) {
            return digest;
        }
        let (mut digest, _) = Digest::of_code(&without_comments(source.to_owned()));
        digest.calls_broadcast |= source.contains("broadcast");
        digest
    }

    /// The digest, and whether every comment and literal was surely closed.
    fn of_code(text: &str) -> (Digest, bool) {
        let package = clauses::package(text).into();
        let mut digest = Digest { package, words: Words::for_text(text.len()), ..Digest::default() };
        let is_closed = each_word(text, &mut |span| {
            let word = &text.as_bytes()[span.range()];
            digest.words.insert(Key::of_word(word));
            digest.read_clause(word, text, span.end);
        });
        (digest, is_closed)
    }

    /// Records the clause that starts at `after`, if `word` opens one.
    fn read_clause(&mut self, word: &[u8], text: &str, after: usize) {
        let name = || clauses::name(text, after);
        match word {
            b"broadcast" => self.calls_broadcast |= clauses::may_be_method(text, after),
            b"def" => self.relate(Relation::DefinesFunction, name()),
            b"class" | b"trait" | b"object" => {
                self.last_template = name().map(Key::of);
                self.relations.extend(self.last_template.map(|key| (Relation::DefinesTemplate, key)));
            }
            b"enum" => {
                self.relate(Relation::DefinesTemplate, name());
                self.relate(Relation::Extends, name());
            }
            b"type" => {
                self.relate(Relation::DefinesTemplate, name());
                self.alias(clauses::type_alias(text, after));
            }
            b"import" | b"export" => self.alias(clauses::renames(text, after)),
            b"extends" | b"with" => {
                for parent in clauses::parents(text, after).into_iter().map(Key::of) {
                    self.relations.push((Relation::Extends, parent));
                    self.subclasses.extend(self.last_template.map(|child| (parent, child)));
                }
            }
            b"new" => self.relate(Relation::Extends, clauses::anonymous_parent(text, after)),
            b"given" => self.relate(Relation::Extends, clauses::given_types(text, after)),
            _ => {}
        }
    }

    fn relate<'t>(&mut self, relation: Relation, names: impl IntoIterator<Item = &'t str>) {
        self.relations.extend(names.into_iter().map(|name| (relation, Key::of(name))));
    }

    fn alias(&mut self, pairs: Vec<(&str, &str)>) {
        let owned = |(original, alias): (&str, &str)| {
            (original.trim_matches('`').into(), alias.trim_matches('`').into())
        };
        self.aliases.extend(pairs.into_iter().map(owned));
    }

    /// Each name, with another through which its members can be reached: a subclass's, or an alias.
    pub(super) fn heirs(&self) -> impl Iterator<Item = (Key, Key)> {
        let aliases = self.aliases.iter().map(|(original, alias)| (Key::of(original), Key::of(alias)));
        self.subclasses.iter().copied().chain(aliases)
    }

    /// If not, the file's code does not have the name with this key.
    pub(super) fn may_name(&self, key: Key) -> bool {
        key == Key::of_word(b"") || self.words.may_contain(key)
    }
}
