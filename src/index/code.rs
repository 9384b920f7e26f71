//! Finds the words of a file's code, leaving out its comments and the literal parts of its strings.
//!
//! A word is a run of ASCII letters, digits and underscores. A Scala name may have other characters too, so a
//! name is looked for by its first word, which finds too many places and never too few.

use crate::source::Span;
use crate::syntax::{TokenKind, embedded, token};

/// Inside so many nested literals every word counts as code, so that the time stays linear.
const MAX_LITERAL_DEPTH: usize = 4;

/// Which bytes are part of a word. Every file is scanned on every run, and a table is quicker than the tests.
const WORD_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

fn is_word(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

fn word_end(text: &[u8], start: usize) -> usize {
    text[start..].iter().position(|&byte| !is_word(byte)).map_or(text.len(), |it| start + it)
}

/// The word by which `name` is looked for. An operator has none.
pub fn first_word(name: &str) -> Option<&str> {
    let start = name.bytes().position(is_word)?;
    Some(&name[start..word_end(name.as_bytes(), start)])
}

/// What a scan learns besides the words.
#[derive(Default)]
pub struct Scan {
    /// A comment or literal runs to the end of the text, and so may never have been closed.
    pub is_unclosed: bool,
    /// The offsets of the braces that no others are around.
    outer_braces: Vec<usize>,
    open_braces: usize,
    has_stray_brace: bool,
}

impl Scan {
    /// Braces are around `offset`. Where they do not all match, the answer is no.
    pub fn is_in_braces(&self, offset: usize) -> bool {
        self.open_braces == 0
            && !self.has_stray_brace
            && self.outer_braces.partition_point(|&brace| brace < offset) % 2 == 1
    }

    fn note_brace(&mut self, at: usize, opens: bool) {
        let outside = self.open_braces;
        self.has_stray_brace |= outside == 0 && !opens;
        self.open_braces = if opens { outside + 1 } else { outside.saturating_sub(1) };
        if outside == 0 || self.open_braces == 0 {
            self.outer_braces.push(at);
        }
    }

    /// `depth` counts the literals around `span`.
    fn read(&mut self, text: &str, span: Span, depth: usize, visit: &mut impl FnMut(Span)) {
        let (bytes, mut at) = (&text.as_bytes()[..span.end], span.start);
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            match byte {
                // The commonest byte is tested first.
                b' ' => {}
                _ if is_word(byte) => {
                    at = word_end(bytes, at);
                    visit(Span::new(start, at));
                }
                b'/' | b'<' | b'"' | b'\'' | b'`' => {
                    at = self.read_token(text, Span::new(start, span.end), depth, visit)
                }
                b'{' | b'}' if depth == 0 => self.note_brace(start, byte == b'{'),
                _ => {}
            }
        }
    }

    /// Reads the token that starts `rest`, which may be a comment or a literal, and returns its end.
    fn read_token(&mut self, text: &str, rest: Span, depth: usize, visit: &mut impl FnMut(Span)) -> usize {
        if depth >= MAX_LITERAL_DEPTH {
            return rest.start + 1;
        }
        let found = token(&text[..rest.end], rest.start);
        match found.kind {
            TokenKind::Word => self.read(text, found.span, MAX_LITERAL_DEPTH, visit),
            TokenKind::Text if memchr::memchr2(b'$', b'{', found.word.as_bytes()).is_some() => {
                for code in embedded(text, found.span) {
                    self.read(text, code, depth + 1, visit);
                }
            }
            _ => {}
        }
        self.is_unclosed |= depth == 0 && found.span.end == text.len();
        found.span.end
    }
}

/// Visits each word of the code in `text`, in order. The code that a string or XML embeds counts.
pub fn each_word(text: &str, visit: &mut impl FnMut(Span)) -> Scan {
    let mut scan = Scan::default();
    scan.read(text, Span::new(0, text.len()), 0, visit);
    scan
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_the_text_of_strings_have_no_words() {
        let text = "first/* no */second(s\"no ${a_1}\", `b c`) < é last";
        let mut words = Vec::new();
        each_word(text, &mut |word| words.push(&text[word.range()]));
        assert_eq!(words, ["first", "second", "s", "a_1", "b", "c", "last"]);
    }

    #[test]
    fn only_braces_of_the_code_that_all_match_are_around_anything() {
        let is_in_braces = |text: &str| each_word(text, &mut drop).is_in_braces(text.find("here").unwrap());
        for text in ["a { b {} here }", "{ '}' \"}\" /* } */ `}` here }"] {
            assert!(is_in_braces(text), "{text}");
        }
        for text in ["a { b } here { }", "'{' here '}'", "{ { here }", "} { here }", "{ here }}"] {
            assert!(!is_in_braces(text), "{text}");
        }
    }
}
