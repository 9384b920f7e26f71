//! Finds the words of a file's code, leaving out its comments and the literal parts of its strings.
//!
//! A word is a run of ASCII letters, digits and underscores. A Scala name may have other characters too, so a
//! name is looked for by its first word, which finds too many places and never too few.

use crate::source::Span;
use crate::syntax::{TokenKind, group_end, token};

/// Inside so many nested strings every word counts as code, so that the time stays linear.
const MAX_STRING_DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    /// The byte may open a comment or a literal, which the scanner then reads.
    Opener,
    Other,
}

const CLASSES: [Class; 256] = {
    let (mut classes, mut byte) = ([Class::Other; 256], 0_u8);
    while byte < 128 {
        if byte.is_ascii_alphanumeric() || byte == b'_' {
            classes[byte as usize] = Class::Word;
        } else if matches!(byte, b'/' | b'<' | b'"' | b'\'' | b'`') {
            classes[byte as usize] = Class::Opener;
        }
        byte += 1;
    }
    classes
};

fn class(byte: u8) -> Class {
    CLASSES[usize::from(byte)]
}

fn word_end(text: &[u8], start: usize) -> usize {
    text[start..].iter().position(|&byte| class(byte) != Class::Word).map_or(text.len(), |it| start + it)
}

/// The word by which `name` is looked for. An operator has none.
pub fn first_word(name: &str) -> Option<&str> {
    let start = name.bytes().position(|byte| class(byte) == Class::Word)?;
    Some(&name[start..word_end(name.as_bytes(), start)])
}

/// Visits each word of the code in `text`, in order. The code in a string's `$name` and `${…}` counts.
pub fn each_word(text: &str, visit: &mut impl FnMut(Span)) {
    each_word_from(text.as_bytes(), 0, 0, visit);
}

/// `depth` counts the strings around `at`.
fn each_word_from(text: &[u8], mut at: usize, depth: usize, visit: &mut impl FnMut(Span)) {
    while let Some(skipped) = text[at..].iter().position(|&byte| class(byte) != Class::Other) {
        let start = at + skipped;
        if class(text[start]) == Class::Word {
            at = word_end(text, start);
            visit(Span::new(start, at));
        } else if depth == MAX_STRING_DEPTH {
            at = start + 1;
        } else {
            let Some(found) = token(text, start) else { return };
            at = found.span.end;
            let is_interpolated = start > 0 && class(text[start - 1]) == Class::Word;
            match found.kind {
                TokenKind::Word => each_word_from(&text[..at], start, MAX_STRING_DEPTH, visit),
                // The text of XML counts as code, which finds too many words.
                TokenKind::Text if text[start] == b'<' => {
                    each_word_from(&text[..at], start, MAX_STRING_DEPTH, visit)
                }
                TokenKind::Text if is_interpolated => each_spliced_word(&text[..at], start, depth + 1, visit),
                _ => {}
            }
        }
    }
}

/// `text` ends with the string that starts at `at`.
fn each_spliced_word(text: &[u8], mut at: usize, depth: usize, visit: &mut impl FnMut(Span)) {
    while let Some(skipped) = memchr::memchr(b'$', &text[at..]) {
        let start = at + skipped + 1;
        at = match text.get(start) {
            Some(b'$') => start + 1,
            Some(b'{') => group_end(text, start).unwrap_or(text.len()),
            _ => word_end(text, start),
        };
        each_word_from(&text[..at], start, depth, visit);
    }
}
