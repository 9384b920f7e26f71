//! Finds the words of a file's code, leaving out its comments and the literal parts of its strings.
//!
//! A word is a run of ASCII letters, digits and underscores. A Scala name may have other characters too, so a
//! name is looked for by its first word, which finds too many places and never too few.
//!
//! Every file of the project is scanned on every run. So the text is read in blocks, as bit masks, which spares the
//! processor a guess at where each word starts and ends.

use crate::source::Span;
use crate::syntax::{TokenKind, embedded, token};

/// Inside so many nested literals every word counts as code, so that the time stays linear.
const MAX_LITERAL_DEPTH: usize = 4;

/// The bytes in a block.
const BLOCK: usize = 64;
/// The bytes that are classified at once. Each class has a lane of so many bits in one `u64`.
const LANE: usize = 16;

const WORD: u64 = 1;
/// The byte may open a comment or a literal, which the scanner then reads.
const OPENER: u64 = 1 << LANE;
const BRACE: u64 = 1 << (2 * LANE);

const CLASSES: [u64; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0_u8);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD,
            b'/' | b'<' | b'"' | b'\'' | b'`' => OPENER,
            b'{' | b'}' => BRACE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

fn is_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == WORD
}

fn word_end(text: &[u8], start: usize) -> usize {
    text[start..].iter().position(|&byte| !is_word(byte)).map_or(text.len(), |it| start + it)
}

/// The word by which `name` is looked for. An operator has none.
pub fn first_word(name: &str) -> Option<&str> {
    let start = name.bytes().position(is_word)?;
    Some(&name[start..word_end(name.as_bytes(), start)])
}

/// Plain code from some offset on, with a bit for each byte. It ends at an opener, or after [`BLOCK`] bytes.
struct Block {
    length: usize,
    words: u64,
    braces: u64,
}

impl Block {
    fn starting(text: &[u8]) -> Block {
        let mut block = Block { length: 0, words: 0, braces: 0 };
        for bytes in text[..text.len().min(BLOCK)].chunks(LANE) {
            let add = |lanes: u64, &byte: &u8| lanes * 2 + CLASSES[usize::from(byte)];
            // The loop over a whole lane is unrolled.
            let lanes = match <&[u8; LANE]>::try_from(bytes) {
                Ok(whole) => whole.iter().rev().fold(0, add),
                Err(_) => bytes.iter().rev().fold(0, add),
            };
            let length = (((lanes / OPENER) as u16).trailing_zeros() as usize).min(bytes.len());
            let plain = (1 << length) - 1;
            block.words |= ((lanes / WORD) & plain) << block.length;
            block.braces |= ((lanes / BRACE) & plain) << block.length;
            block.length += length;
            if length < LANE {
                break;
            }
        }
        block
    }
}

/// The index of each bit that is set.
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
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
        while at < bytes.len() {
            let (start, Block { length, words, braces }) = (at, Block::starting(&bytes[at..]));
            // The last word may go on in the next block.
            at = if words >> (BLOCK - 1) == 1 { word_end(bytes, start + BLOCK) } else { start + length };
            for (first, last) in bits(words & !(words << 1)).zip(bits(words & !(words >> 1))) {
                visit(Span::new(start + first, if last == BLOCK - 1 { at } else { start + last + 1 }));
            }
            if depth == 0 {
                bits(braces).for_each(|bit| self.note_brace(start + bit, bytes[start + bit] == b'{'));
            }
            if length < BLOCK && at < bytes.len() {
                at = self.read_token(text, Span::new(at, span.end), depth, visit);
            }
        }
    }

    /// Reads the token that an opener starts `rest` with, and returns its end.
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
    fn the_words_are_the_same_wherever_a_block_ends() {
        let long = "x".repeat(2 * BLOCK);
        for shift in 0..=2 * BLOCK {
            let text = format!("{}first/* no */{long}(s\"no ${{a_1}}\", `b c`) < é last", " ".repeat(shift));
            let mut words = Vec::new();
            each_word(&text, &mut |word| words.push(&text[word.range()]));
            assert_eq!(words, ["first", &long, "s", "a_1", "b", "c", "last"], "{shift}");
        }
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
