//! Finds where XML literals end. In their text, quotes, brackets and slashes mean nothing.

use super::literals::block_end;
use super::{past, run_end};
use crate::source::Span;

/// The markup that holds no elements, with what closes it.
const SECTIONS: [(&[u8], &[u8]); 3] = [(b"<!--", b"-->"), (b"<![CDATA[", b"]]>"), (b"<?", b"?>")];

fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || matches!(byte, b'_' | 0x80..)
}

/// The first offset past the name at `start` and the blanks after it.
fn past_name(text: &[u8], start: usize) -> Option<usize> {
    if !starts_name(*text.get(start)?) {
        return None;
    }
    let end = run_end(text, start, |at| {
        starts_name(text[at]) || matches!(text[at], b'0'..=b'9' | b'-' | b'.' | b':')
    });
    Some(text.len() - text[end..].trim_ascii_start().len())
}

/// Scala reads XML after a blank or an opening bracket. The start of the tag must be well formed too, so that a
/// carelessly spaced `a <b` stays a comparison.
pub fn opens(text: &[u8], at: usize) -> bool {
    let is_placed = at == 0 || text[at - 1].is_ascii_whitespace() || matches!(text[at - 1], b'(' | b'{');
    is_placed && starts_node(text, at)
}

fn starts_node(text: &[u8], at: usize) -> bool {
    match text[at..] {
        [b'<', b'?', first, ..] => starts_name(first),
        [b'<', b'!', ..] => SECTIONS.iter().any(|(opener, _)| text[at..].starts_with(opener)),
        [b'<', ..] => past_name(text, at + 1).is_some_and(|next| match text[next..] {
            [b'>', ..] | [b'/', b'>', ..] => true,
            _ => past_name(text, next).is_some_and(|equals| {
                matches!(text[equals..].split_first(), Some((b'=', value))
                    if matches!(value.trim_ascii_start().first(), Some(b'"' | b'\'' | b'{')))
            }),
        }),
        _ => false,
    }
}

/// Nodes that only blanks part are one literal.
pub fn end(text: &[u8], start: usize, embedded: &mut impl FnMut(Span)) -> Option<usize> {
    let (mut at, mut depth) = (start, 0_usize);
    loop {
        let section = SECTIONS.iter().find(|(opener, _)| text[at..].starts_with(opener));
        at = match (&text[at..], section) {
            (_, Some((opener, closer))) => past(text, at + opener.len(), closer)?,
            ([b'<', b'/', ..], _) => {
                depth = depth.checked_sub(1)?;
                past(text, at, b">")?
            }
            ([b'<', ..], _) => {
                let end = tag_end(text, at, embedded)?;
                depth += usize::from(text[end - 2] != b'/');
                end
            }
            ([b'{', b'{', ..], _) => at + 2,
            _ => block_end(text, at, embedded)?,
        };
        if depth > 0 {
            at += memchr::memchr2(b'<', b'{', &text[at..])?;
            continue;
        }
        let next = text.len() - text[at..].trim_ascii_start().len();
        if !starts_node(text, next) {
            return Some(at);
        }
        at = next;
    }
}

fn tag_end(text: &[u8], mut at: usize, embedded: &mut impl FnMut(Span)) -> Option<usize> {
    loop {
        at = match *text.get(at)? {
            b'>' => return Some(at + 1),
            quote @ (b'"' | b'\'') => past(text, at + 1, &[quote])?,
            b'{' => block_end(text, at, embedded)?,
            _ => at + 1,
        };
    }
}
