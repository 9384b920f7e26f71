//! Reads the names that a definition may bind. It errs towards too many, since the item's tree has the last word.

use super::Cutter;
use crate::source::Span;
use crate::syntax::scan::{self, Token, TokenKind};

impl Cutter<'_> {
    /// `keyword` is `def`, `val`, `var` or `given`.
    pub(super) fn names_after(&self, keyword: Token) -> Vec<Span> {
        let Some((first, _)) = self.peek(keyword.span.end) else { return Vec::new() };
        match (&self.text[keyword.span.range()], self.word_after(first)) {
            ("given", ":" | "(" | "[") if first.kind == TokenKind::Word => vec![first.span],
            ("given", _) => Vec::new(),
            ("def", _) => vec![first.span],
            (_, "=" | ":") if first.kind != TokenKind::Open => vec![first.span],
            _ => self.names_in_pattern(first),
        }
    }

    fn names_in_pattern(&self, first: Token) -> Vec<Span> {
        let (mut names, mut depth, mut last) = (Vec::new(), 0_usize, "");
        for token in scan::tokens_from(self.text, first.span.start) {
            let word = &self.text[token.span.range()];
            match token.kind {
                _ if matches!(word, "=" | "{" | "}" | "def" | "val" | "var")
                    || (word == ":" && depth == 0) =>
                {
                    break;
                }
                TokenKind::Open => depth += 1,
                TokenKind::Close => depth = depth.saturating_sub(1),
                TokenKind::Word => {
                    let is_listed = depth == 0 && (last == "," || self.word_after(token) == ",");
                    if word != "_" && (is_listed || !word.starts_with(char::is_uppercase)) {
                        names.push(token.span);
                    }
                }
                TokenKind::Text => names.extend(scan::embedded(self.text, token.span)),
                _ => {}
            }
            last = word;
        }
        names
    }

    /// The names of the methods that stand right inside the braces of an `extension`.
    pub(super) fn methods_in(&self, braces: Span) -> Vec<Span> {
        let (mut names, mut depth) = (Vec::new(), 0_usize);
        for token in scan::tokens_from(&self.text[..braces.end], braces.start) {
            match token.kind {
                TokenKind::Open => depth += 1,
                TokenKind::Close => depth = depth.saturating_sub(1),
                _ if depth == 1 && &self.text[token.span.range()] == "def" => {
                    names.extend(self.names_after(token))
                }
                _ => {}
            }
        }
        names
    }
}
