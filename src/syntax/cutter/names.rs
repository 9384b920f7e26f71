//! Reads the names that a definition may bind. It errs towards too many, since the item's tree has the last word.

use super::Cutter;
use crate::source::Span;
use crate::syntax::scan::{self, Token, TokenKind};

impl Cutter<'_> {
    /// `keyword` is `def`, `val`, `var` or `given`.
    pub(super) fn names_after(&self, keyword: Token) -> Vec<Span> {
        let first = self.after(keyword);
        match (keyword.word, self.after(first).word) {
            _ if first.kind == TokenKind::End => Vec::new(),
            ("given", ":" | "(" | "[") if first.kind == TokenKind::Word => vec![first.span],
            ("given", _) => Vec::new(),
            ("def", _) => vec![first.span],
            (_, "=" | ":") if first.kind != TokenKind::Open => vec![first.span],
            _ => self.names_in_pattern(first),
        }
    }

    /// `val (a, Some(b)) = …` binds `a` and `b`. `val A, B = …` binds both, in spite of their capitals.
    fn names_in_pattern(&self, first: Token) -> Vec<Span> {
        let (mut names, mut depth, mut last) = (Vec::new(), 0_usize, "");
        for token in scan::tokens_from(self.text, first.span.start) {
            let word = token.word;
            match token.kind {
                _ if matches!(word, "=" | "{" | "}" | "def" | "val" | "var") => break,
                _ if word == ":" && depth == 0 => break,
                TokenKind::Open => depth += 1,
                TokenKind::Close => depth = depth.saturating_sub(1),
                TokenKind::Word => {
                    let is_listed = depth == 0 && (last == "," || self.after(token).word == ",");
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
        let inside = scan::outer_tokens(&self.text[..braces.end], braces.start + 1);
        inside.filter(|token| token.word == "def").flat_map(|token| self.names_after(token)).collect()
    }
}
