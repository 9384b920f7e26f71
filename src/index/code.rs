//! Finds the words of a file's code, leaving out its comments and the literal parts of its strings.
//!
//! A word is a run of ASCII letters, digits and underscores. A Scala name may have other characters too, so a
//! name is looked for by its first word, which finds too many places and never too few.

use crate::source::Span;
use crate::syntax::{TokenKind, group_end, token, with_stack};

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
        } else if matches!(byte, b'/' | b'"' | b'\'' | b'`') {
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

/// Visits each word of the code in `span`, in order. The code in a string's `$name` and `${…}` counts.
pub fn each_word(text: &str, span: Span, visit: &mut impl FnMut(Span)) {
    let (bytes, mut at) = (&text.as_bytes()[..span.end], span.start);
    while let Some(skipped) = bytes[at..].iter().position(|&byte| class(byte) != Class::Other) {
        let start = at + skipped;
        if class(bytes[start]) == Class::Word {
            at = word_end(bytes, start);
            visit(Span::new(start, at));
            continue;
        }
        let Some(found) = token(bytes, start) else { return };
        at = found.span.end;
        match found.kind {
            TokenKind::Word => {
                let name = &text[found.span.range()];
                if let Some(offset) = name.bytes().position(|byte| class(byte) == Class::Word) {
                    visit(Span::new(start + offset, word_end(bytes, start + offset)));
                }
            }
            TokenKind::Text if start > 0 && class(bytes[start - 1]) == Class::Word => {
                each_spliced_word(text, found.span, visit);
            }
            _ => {}
        }
    }
}

fn each_spliced_word(text: &str, string: Span, visit: &mut impl FnMut(Span)) {
    let (bytes, mut at) = (&text.as_bytes()[..string.end], string.start);
    while let Some(skipped) = memchr::memchr(b'$', &bytes[at..]) {
        let start = at + skipped + 1;
        at = match bytes.get(start) {
            Some(b'$') => start + 1,
            Some(b'{') => group_end(bytes, start, |_| false).unwrap_or_else(|end| end),
            _ => word_end(bytes, start),
        };
        with_stack(|| each_word(text, Span::new(start, at), visit));
    }
}
