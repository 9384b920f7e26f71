//! What is remembered of every file in the project, so that few of them need be read again.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use rustc_hash::FxBuildHasher;

use super::glance::{may_destroy_another, may_have_factory};
use super::mentions::{broadcast_calls, destroyers, factory_items, is_call};
use crate::syntax::{File, is_word_byte};

/// A small index of one file's text.
#[derive(Clone, Debug, Default)]
pub struct Digest {
    /// The [`key`] of each function, class and object that it may define.
    pub(super) defines: Vec<u32>,
    /// It may call `broadcast`.
    pub calls_broadcast: bool,
    /// It does so in a function whose signature lets it return the broadcast, or lend it.
    pub may_be_factory: bool,
    /// The [`key`] of each word that has `broadcast` or `Broadcast` in it.
    words: Vec<u32>,
    /// It names the type `Broadcast`.
    pub names_type: bool,
    pub says_destroy: bool,
    /// Its functions that take a broadcast and may destroy it.
    pub destroyers: Vec<String>,
}

#[derive(Clone, Copy, Hash)]
pub(super) enum Defined {
    Function,
    Template,
}

pub(super) fn key(kind: Defined, name: &[u8]) -> u32 {
    FxBuildHasher.hash_one((kind, name)) as u32
}

const WORDS: [&str; 7] = ["def ", "def\t", "class", "object", "trait", "roadcast", "destroy"];

static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(WORDS).expect("a few short words")
});

impl Digest {
    pub fn of(text: &str) -> Digest {
        let (mut digest, bytes) = (Digest::default(), text.as_bytes());
        for found in SEARCH.find_iter(bytes) {
            let before = found.start().checked_sub(1).map(|at| bytes[at]);
            let after = &bytes[found.end()..];
            let ends_word = after.first().is_none_or(|&next| !is_word_byte(next));
            match WORDS[found.pattern()] {
                "roadcast" => {
                    let start = bytes[..found.start()]
                        .iter()
                        .rposition(|&byte| !is_word_byte(byte))
                        .map_or(0, |before| before + 1);
                    digest.words.push(key(Defined::Function, word_at(&bytes[start..])));
                    digest.names_type |= before == Some(b'B') && after.starts_with(b"[");
                    digest.calls_broadcast |=
                        before == Some(b'b') && ends_word && is_call(text, found.start() - 1);
                }
                "destroy" => digest.says_destroy |= ends_word,
                _ if before.is_some_and(is_word_byte) => {}
                "def " | "def\t" => digest.define(Defined::Function, after),
                _ if ends_word => digest.define(Defined::Template, after),
                _ => {}
            }
        }

        if (digest.calls_broadcast && may_have_factory(text))
            || (digest.names_type && digest.says_destroy && may_destroy_another(text))
        {
            let file = File::new(text.to_owned());
            digest.may_be_factory = !factory_items(&file, broadcast_calls(file.text())).is_empty();
            digest.destroyers = destroyers(&file).map(str::to_owned).collect();
        }
        digest
    }

    fn define(&mut self, kind: Defined, after: &[u8]) {
        self.defines.push(key(kind, word_at(after.trim_ascii_start())));
    }

    /// If not, the file does not have this word.
    pub fn may_say(&self, word: &str) -> bool {
        !word.contains("roadcast") || self.words.contains(&key(Defined::Function, word.as_bytes()))
    }
}

fn word_at(text: &[u8]) -> &[u8] {
    &text[..text.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(text.len())]
}
