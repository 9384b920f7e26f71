//! Finds the words of a file's code, leaving out its comments and the literal parts of its strings.
//!
//! A word is a run of ASCII letters, digits and underscores. A Scala name may have other characters too, so a
//! name is looked for by its first word, which finds too many places and never too few.

use crate::source::Span;
use crate::syntax::{TokenKind, embedded, token};

/// Inside so many nested literals every word counts as code, so that the time stays linear.
const MAX_LITERAL_DEPTH: usize = 4;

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

/// Visits each word of the code in `text`, in order. The code that a string or XML embeds counts.
///
/// It returns false if a comment or literal runs to the end of the text, and so may never have been closed.
pub fn each_word(text: &str, visit: &mut impl FnMut(Span)) -> bool {
    each_word_in(text, Span::new(0, text.len()), 0, visit)
}

/// `depth` counts the literals around `span`.
fn each_word_in(text: &str, span: Span, depth: usize, visit: &mut impl FnMut(Span)) -> bool {
    let (bytes, mut at) = (&text.as_bytes()[..span.end], span.start);
    while let Some(skipped) = bytes[at..].iter().position(|&byte| class(byte) != Class::Other) {
        let start = at + skipped;
        if class(bytes[start]) == Class::Word {
            at = word_end(bytes, start);
            visit(Span::new(start, at));
        } else if depth == MAX_LITERAL_DEPTH {
            at = start + 1;
        } else if let Some(found) = token(bytes, start) {
            at = found.span.end;
            match found.kind {
                TokenKind::Word => _ = each_word_in(text, found.span, MAX_LITERAL_DEPTH, visit),
                TokenKind::Text if memchr::memchr2(b'$', b'{', &bytes[start..at]).is_some() => {
                    for code in embedded(text, found.span) {
                        each_word_in(text, code, depth + 1, visit);
                    }
                }
                _ => {}
            }
            if at == text.len() {
                return false;
            }
        }
    }
    true
}
