//! Finds the calls of `broadcast` by their tokens, without a parse, so that none can be lost unnoticed.

use super::mentions;
use crate::source::Span;
use crate::syntax::{TokenKind, is_word_byte, token};

const NAME: &str = "broadcast";

fn is_keyword(word: &str) -> bool {
    const KEYWORDS: &str = "as case catch class def do else end enum export extends finally for given if \
        implicit import match new object package return then throw trait try type using val var while with yield";
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

/// The word `broadcast` at `at` is given arguments, as in `a.broadcast(x)` and `a broadcast x`, or is made a
/// function by `_`. The text has no comments.
fn is_call(text: &str, at: usize) -> bool {
    let quotes = usize::from(text[..at].ends_with('`'));
    let (start, end) = (at - quotes, at + NAME.len() + quotes);
    let is_whole = !text[..start].bytes().next_back().is_some_and(is_word_byte)
        && text.get(end..).is_some_and(|rest| !rest.bytes().next().is_some_and(is_word_byte))
        && (quotes == 0 || text[..end].ends_with('`'));
    if !is_whole {
        return false;
    }
    let before = text[..start].trim_end_matches([' ', '\t']);
    let word_before = &before[before.bytes().rposition(|byte| !is_word_byte(byte)).map_or(0, |it| it + 1)..];
    let next = token(text, end);
    let is_defined = matches!(word_before, "def" | "class" | "trait" | "object" | "package" | "case" | "new");
    let has_receiver = before.ends_with(')') || !(word_before.is_empty() || is_keyword(word_before));
    match (next.kind, next.word) {
        _ if is_defined || next.starts_line() => false,
        (TokenKind::Open, _) | (_, "_") => true,
        (TokenKind::Word | TokenKind::Text, word) => has_receiver && !is_keyword(word),
        _ => false,
    }
}

/// The word `broadcast` of each call among `places`.
pub fn broadcast_calls(text: &str, places: impl IntoIterator<Item = usize>) -> Vec<Span> {
    places.into_iter().filter(|&at| is_call(text, at)).map(|at| Span::new(at, at + NAME.len())).collect()
}

/// The calls in `source` from `start` on, where code cannot be told from comments and strings.
pub fn broadcast_calls_after(source: &str, start: usize) -> Vec<Span> {
    broadcast_calls(source, mentions(source, NAME).filter(|&at| at >= start))
}
