//! What is remembered of every file in the project, so that few of them need be read again.
//!
//! A digest is made from code alone, without comments and strings. Each answer may be yes too often, never no.

use std::hash::Hasher;

use memchr::memmem;
use rustc_hash::FxHasher;

use super::clauses;
use super::code::{each_word, first_word};
use crate::source::Span;
use crate::syntax::{MAGIC, without_comments};

/// The hash of a name's first word. All operators share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(u32);

impl Key {
    pub const OPERATOR: Key = Key(0);

    pub fn of(name: &str) -> Key {
        first_word(name).map_or(Key::OPERATOR, |word| Key::of_word(word.as_bytes()))
    }

    pub fn of_word(word: &[u8]) -> Key {
        let mut hasher = FxHasher::default();
        hasher.write(word);
        Key((hasher.finish() as u32).max(1))
    }

    /// A digest records no operators, so any file may have one.
    pub fn is_operator(self) -> bool {
        self == Key::OPERATOR
    }

    /// One of `count` buckets.
    pub fn bucket(self, count: usize) -> usize {
        ((u64::from(self.0) * count as u64) >> 32) as usize
    }
}

/// What a file does with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Relation {
    DefinesFunction,
    DefinesTemplate,
    /// The function or the template may stand right in a package, or the value in one that has a name. The values of
    /// a script are its own.
    DefinesInPackage,
    /// It has a package object of this name.
    DefinesPackageObject,
    Extends,
}

/// While a digest is made, so many of its words are remembered, so that few are listed twice.
const RECENT_WORDS: usize = 2048;

/// A small index of one file's code: what it defines, what it extends and what it calls.
#[derive(Clone, Debug, Default)]
pub struct Digest {
    /// Its leading package clauses, joined by dots.
    pub(super) package: Box<str>,
    /// It may open a further package, by `package p { … }`.
    pub(super) has_inner_package: bool,
    pub(super) relations: Vec<(Relation, Key)>,
    /// Each name that a `type`, an `import` or an `export` gives another name, and that other name.
    pub(super) aliases: Vec<clauses::Alias>,
    /// Each parent that it names, with the class, trait or object that was last opened before it.
    subclasses: Vec<(Key, Key)>,
    /// The words of its code, in no order. A few are there more than once.
    words: Box<[Key]>,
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
        let (package, clauses_end) = clauses::package(text);
        let digest = Digest { package: package.into(), ..Digest::default() };
        let mut reader = Reader { text, clauses_end, digest, ..Reader::default() };
        let (mut words, mut recent) = (Vec::with_capacity(text.len() / 16), [Key::OPERATOR; RECENT_WORDS]);
        let scan = each_word(text, &mut |span| {
            let word = &text.as_bytes()[span.range()];
            let key = Key::of_word(word);
            // Whether a word is new cannot be foreseen, so it is added and taken away without a branch.
            let is_known = std::mem::replace(&mut recent[key.bucket(RECENT_WORDS)], key) == key;
            words.push(key);
            words.truncate(words.len() - usize::from(is_known));
            reader.read_clause(word, span);
        });
        let Reader { mut digest, definitions, mut values, has_extension, .. } = reader;
        // The methods of an `extension` belong to what is around it, though they may stand in braces.
        let all_count = digest.has_inner_package || has_extension;
        let outermost = definitions.into_iter().filter(|&(at, _)| all_count || !scan.is_in_braces(at));
        digest.relations.extend(outermost.map(|(_, name)| (Relation::DefinesInPackage, name)));
        let has_package = digest.has_inner_package || !digest.package.is_empty();
        values.retain(|&at| has_package && (digest.has_inner_package || !scan.is_in_braces(at)));
        let names = values.into_iter().flat_map(|at| clauses::value_names(text, at));
        digest.relations.extend(names.map(|name| (Relation::DefinesInPackage, Key::of(name))));
        digest.relations.shrink_to_fit();
        digest.words = words.as_slice().into();
        (digest, !scan.is_unclosed)
    }

    /// Each name, with another through which its members can be reached: a subclass's, or an alias.
    pub(super) fn heirs(&self) -> impl Iterator<Item = (Key, Key)> {
        let aliases = self.aliases.iter().map(|(original, alias)| (Key::of(original), Key::of(alias)));
        self.subclasses.iter().copied().chain(aliases)
    }

    /// If not, the file's code does not have the name with this key.
    pub(super) fn may_name(&self, key: Key) -> bool {
        let has_it = |words: &[Key]| words.iter().fold(false, |found, &word| found | (word == key));
        // A fold has no early exit, so it is compiled to vector instructions.
        key.is_operator() || self.words.chunks(64).any(has_it)
    }

    pub(super) fn words(&self) -> &[Key] {
        &self.words
    }
}

/// Reads the clauses of one text into its digest.
#[derive(Default)]
struct Reader<'t> {
    text: &'t str,
    /// The end of the leading package clauses.
    clauses_end: usize,
    digest: Digest,
    /// The offset and the name of each function and template.
    definitions: Vec<(usize, Key)>,
    /// The offset after each `val`, `var` and `given`.
    values: Vec<usize>,
    last_template: Option<Key>,
    has_extension: bool,
}

impl Reader<'_> {
    /// Records the clause that `word` opens, if any. It is called for every word of the project.
    #[inline(always)]
    fn read_clause(&mut self, word: &[u8], span: Span) {
        let (text, after) = (self.text, span.end);
        match word {
            b"broadcast" => self.digest.calls_broadcast |= clauses::may_be_method(text, after),
            b"package" => {
                let object = clauses::package_object(text, after);
                self.digest.has_inner_package |= object.is_none() && span.start >= self.clauses_end;
                self.relate(Relation::DefinesPackageObject, object);
            }
            b"extension" => self.has_extension = true,
            b"def" => _ = self.define(Relation::DefinesFunction, after),
            b"class" | b"trait" | b"object" => {
                self.last_template = self.define(Relation::DefinesTemplate, after)
            }
            b"enum" => {
                self.define(Relation::DefinesTemplate, after);
                self.relate(Relation::Extends, clauses::name(text, after));
            }
            b"type" => {
                self.define(Relation::DefinesTemplate, after);
                self.digest.aliases.extend(clauses::type_alias(text, after));
            }
            b"import" | b"export" => self.digest.aliases.extend(clauses::renames(text, span)),
            b"extends" | b"with" => {
                for parent in clauses::parents(text, after).into_iter().map(Key::of) {
                    self.digest.relations.push((Relation::Extends, parent));
                    self.digest.subclasses.extend(self.last_template.map(|child| (parent, child)));
                }
            }
            b"new" => self.relate(Relation::Extends, clauses::anonymous_parent(text, after)),
            b"given" => {
                self.values.push(after);
                self.relate(Relation::Extends, clauses::given_types(text, after));
            }
            b"val" | b"var" => self.values.push(after),
            _ => {}
        }
    }

    fn define(&mut self, relation: Relation, after: usize) -> Option<Key> {
        let name = Key::of(clauses::name(self.text, after)?);
        self.digest.relations.push((relation, name));
        self.definitions.push((after, name));
        Some(name)
    }

    fn relate<'t>(&mut self, relation: Relation, names: impl IntoIterator<Item = &'t str>) {
        self.digest.relations.extend(names.into_iter().map(|name| (relation, Key::of(name))));
    }
}
