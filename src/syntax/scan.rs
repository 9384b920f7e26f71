//! Tells code from comments and literals, without parsing.

use crate::source::Span;

const fn table_of(bytes: &[u8]) -> [bool; 256] {
    let (mut table, mut index) = ([false; 256], 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn is_operator_byte(byte: u8) -> bool {
    b"!#%&*+-/:<=>?@\\^|~".contains(&byte)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Operator,
    Open,
    Close,
    Text,
    Comment,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// The first token at or after `from`.
pub fn token(text: &[u8], from: usize) -> Option<Token> {
    let start = from + text[from..].iter().position(|byte| !byte.is_ascii_whitespace())?;
    let (kind, end) = match text[start] {
        b'(' | b'[' | b'{' => (TokenKind::Open, start + 1),
        b')' | b']' | b'}' => (TokenKind::Close, start + 1),
        b'/' if opens_comment(text, start) => (TokenKind::Comment, comment_end(text, start)),
        b'"' => (TokenKind::Text, string_end(text, start)),
        b'\'' => (TokenKind::Other, character_end(text, start)),
        b'`' => (TokenKind::Word, backquote_end(text, start)),
        byte if is_word_byte(byte) => (TokenKind::Word, run_end(text, start, |at| is_word_byte(text[at]))),
        byte if is_operator_byte(byte) => (
            TokenKind::Operator,
            run_end(text, start, |at| is_operator_byte(text[at]) && !opens_comment(text, at)),
        ),
        _ => (TokenKind::Other, start + 1),
    };
    Some(Token { kind, span: Span::new(start, end) })
}

/// Where a bracketed group that opens at `start` ends: `Ok` past its closing bracket, or `Err` at the end of
/// the text or at the first line for which `gives_up` holds.
pub fn group_end(text: &[u8], start: usize, mut gives_up: impl FnMut(usize) -> bool) -> Result<usize, usize> {
    const NOTABLE: [bool; 256] = table_of(b"()[]{}/\"'`\n");
    let (mut at, mut depth) = (start, 0_usize);
    while let Some(skipped) = text[at..].iter().position(|&byte| NOTABLE[usize::from(byte)]) {
        at += skipped;
        at = match text[at] {
            b'(' | b'[' | b'{' => {
                depth += 1;
                at + 1
            }
            b')' | b']' | b'}' if depth == 1 => return Ok(at + 1),
            b')' | b']' | b'}' => {
                depth -= 1;
                at + 1
            }
            b'\n' if gives_up(at + 1) => return Err(at),
            b'/' if opens_comment(text, at) => comment_end(text, at),
            b'"' => string_end(text, at),
            b'\'' => character_end(text, at),
            b'`' => backquote_end(text, at),
            _ => at + 1,
        };
    }
    Err(text.len())
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    std::iter::successors(token(text.as_bytes(), 0), |last| token(text.as_bytes(), last.span.end))
}

fn spans_of(kind: TokenKind, text: &str) -> impl Iterator<Item = Span> {
    tokens(text).filter(move |token| token.kind == kind).map(|token| token.span)
}

/// The comments of `text`.
pub fn comments(text: &str) -> Vec<Span> {
    const NOTABLE: [bool; 256] = table_of(b"/\"'`");
    let bytes = text.as_bytes();
    let mut comments = Vec::from_iter(text.starts_with("#!").then(|| Span::new(0, line_end(bytes, 0))));
    let mut at = comments.first().map_or(0, |first| first.end);
    while let Some(skipped) = bytes[at..].iter().position(|&byte| NOTABLE[usize::from(byte)]) {
        let Some(Token { kind, span }) = token(bytes, at + skipped) else { break };
        comments.extend((kind == TokenKind::Comment).then_some(span));
        at = span.end;
    }
    comments
}

/// `text` with blanks in place of its comments, so that nothing that searches it can find them.
pub fn without_comments(text: String) -> String {
    let (comments, mut bytes) = (comments(&text), text.into_bytes());
    for comment in comments {
        bytes[comment.range()].iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b'\n' } else { b' ' });
    }
    String::from_utf8(bytes).expect("only whole characters were blanked")
}

/// The opening of a comment or string that runs to the end of `text`.
pub fn unclosed(text: &str) -> Option<Span> {
    let Token { kind, span } = tokens(text).last()?;
    let last = &text[span.range()];
    let is_open = matches!(kind, TokenKind::Comment | TokenKind::Text) && last.ends_with('\n');
    is_open.then(|| span.up_to(span.start + 1))
}

/// The string literals of `text`.
pub fn strings(text: &str) -> impl Iterator<Item = Span> {
    spans_of(TokenKind::Text, text)
}

/// The identifiers and keywords of `text`, outside comments and strings.
pub fn words(text: &str) -> impl Iterator<Item = Span> {
    spans_of(TokenKind::Word, text)
}

fn run_end(text: &[u8], start: usize, goes_on: impl Fn(usize) -> bool) -> usize {
    (start + 1..text.len()).find(|&at| !goes_on(at)).unwrap_or(text.len())
}

fn line_end(text: &[u8], start: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[start..]).map_or(text.len(), |length| start + length)
}

fn opens_comment(text: &[u8], at: usize) -> bool {
    text[at] == b'/' && matches!(text.get(at + 1), Some(b'/' | b'*'))
}

fn comment_end(text: &[u8], start: usize) -> usize {
    if text[start + 1] == b'/' {
        return line_end(text, start);
    }
    let (mut at, mut depth) = (start + 2, 1);
    while let Some(skipped) = memchr::memchr(b'/', &text[at..]) {
        let slash = at + skipped;
        at = slash + 1;
        if skipped > 0 && text[slash - 1] == b'*' {
            depth -= 1;
            if depth == 0 {
                return at;
            }
        } else if text.get(at) == Some(&b'*') {
            depth += 1;
            at += 1;
        }
    }
    text.len()
}

fn backquote_end(text: &[u8], start: usize) -> usize {
    match memchr::memchr2(b'`', b'\n', &text[start + 1..]) {
        Some(length) if text[start + 1 + length] == b'`' => start + length + 2,
        _ => start + 1,
    }
}

/// Only an ASCII character can be mistaken for code, so any other quote is passed over alone.
fn character_end(text: &[u8], start: usize) -> usize {
    match text[start + 1..] {
        [b'\\', _, b'\'', ..] => start + 4,
        [_, b'\'', ..] => start + 3,
        _ => start + 1,
    }
}

/// A string that is left open ends with its line, or with the text if it has three quotes.
fn string_end(text: &[u8], start: usize) -> usize {
    let interpolated = start > 0 && text[start - 1].is_ascii_alphanumeric();
    let triple = text[start..].starts_with(b"\"\"\"");
    let mut at = start + if triple { 3 } else { 1 };
    while at < text.len() {
        at = match text[at..] {
            [b'"', b'"', b'"', ..] if triple => return run_end(text, at, |at| text[at] == b'"'),
            [b'"', ..] if !triple => return at + 1,
            [b'\n', ..] if !triple => return at,
            [b'\\', b'\\' | b'"', ..] if !triple => at + 2,
            [b'$', b'$', ..] if interpolated => at + 2,
            [b'$', b'{', ..] if interpolated => {
                super::with_stack(|| group_end(text, at + 1, |_| false)).unwrap_or_else(|end| end)
            }
            _ => at + 1,
        };
    }
    text.len()
}
