//! Finds where strings, characters and backquoted names end.

use super::{group_end, is_sign, is_word_byte, run_end, xml};
use crate::source::Span;
use crate::syntax::with_stack;

/// Whether a string or an XML literal starts at `at`.
pub fn opens(text: &[u8], at: usize) -> bool {
    text[at] == b'"' || xml::opens(text, at)
}

/// The end of the literal at `start`, if it has one. `embedded` is given each piece of code in it.
pub fn end(text: &[u8], start: usize, embedded: &mut impl FnMut(Span)) -> Option<usize> {
    if text[start] == b'"' { string_end(text, start, embedded) } else { xml::end(text, start, embedded) }
}

/// The end of the code in the braces at `start`.
pub fn block_end(text: &[u8], start: usize, embedded: &mut impl FnMut(Span)) -> Option<usize> {
    let end = with_stack(|| group_end(text, start))?;
    embedded(Span::new(start, end));
    Some(end)
}

pub fn backquote_end(text: &[u8], start: usize) -> usize {
    match memchr::memchr2(b'`', b'\n', &text[start + 1..]) {
        Some(length) if text[start + 1 + length] == b'`' => start + length + 2,
        _ => start + 1,
    }
}

/// A quote that opens no character, as that of a symbol, is passed over alone.
pub fn character_end(text: &[u8], start: usize) -> usize {
    let length = match text[start + 1..] {
        [b'\\', b'u' | b'0'..=b'7', ..] => {
            run_end(text, start + 2, |at| text[at].is_ascii_hexdigit() || text[at] == b'u') - start - 1
        }
        [b'\\', ..] => 2,
        // The first byte of a character in UTF-8 has a leading one for each of its bytes.
        [first, ..] => (first.leading_ones() as usize).max(1),
        [] => 0,
    };
    if text.get(start + 1 + length) == Some(&b'\'') { start + length + 2 } else { start + 1 }
}

/// Whether a name that is no keyword stands right before the quote at `start`.
fn is_interpolated(text: &[u8], start: usize) -> bool {
    let length = (0..start).rev().take_while(|&at| is_word_byte(text[at])).count();
    let name = &text[start - length..start];
    name.last().is_some_and(u8::is_ascii)
        && !matches!(name, b"case" | b"else" | b"return" | b"yield" | b"then" | b"throw" | b"try" | b"do")
}

/// A string in single quotation marks that is left open ends with its line.
fn string_end(text: &[u8], start: usize, embedded: &mut impl FnMut(Span)) -> Option<usize> {
    let interpolated = is_interpolated(text, start);
    let triple = text[start..].starts_with(b"\"\"\"");
    let in_name = |at: usize| is_word_byte(text[at]) && text[at] != b'$' && !is_sign(text, at);
    let mut at = start + if triple { 3 } else { 1 };
    while at < text.len() {
        at = match text[at..] {
            [b'"', b'"', b'"', ..] if triple => return Some(run_end(text, at, |at| text[at] == b'"')),
            [b'"', ..] if !triple => return Some(at + 1),
            [b'\n', ..] if !triple => return Some(at),
            [b'\\', b'\\' | b'"', ..] if !triple => at + 2,
            [b'$', b'$', ..] if interpolated => at + 2,
            [b'$', b'"', ..] if interpolated && !triple => at + 2,
            [b'$', b'{', ..] if interpolated => block_end(text, at + 1, embedded)?,
            [b'$', _, ..] if interpolated && in_name(at + 1) => {
                let end = run_end(text, at, in_name);
                embedded(Span::new(at + 1, end));
                end
            }
            _ => at + 1,
        };
    }
    (!triple).then_some(text.len())
}
