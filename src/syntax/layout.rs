//! What the readers of layout share: a list of tokens to look back and ahead in, and the places where a body starts.

use std::ops::Index;

use super::scan::{self, Token};
use crate::source::Span;

/// The tokens of a piece of code. Any index outside them gives [`Token::END`].
pub struct Tokens<'t> {
    /// The text up to the end of the piece.
    pub text: &'t str,
    pub all: Vec<Token<'t>>,
}

impl<'t> Tokens<'t> {
    pub fn of(text: &'t str, span: Span) -> Self {
        let text = &text[..span.end];
        Tokens { text, all: scan::tokens_from(text, span.start).collect() }
    }

    /// The word that stands `count` tokens before the one at `index`, or an empty one.
    pub fn word_before(&self, index: usize, count: usize) -> &'t str {
        self[index.wrapping_sub(count)].word
    }
}

impl<'t> Index<usize> for Tokens<'t> {
    type Output = Token<'t>;

    fn index(&self, index: usize) -> &Token<'t> {
        self.all.get(index).unwrap_or(&Token::END)
    }
}

/// How many spaces and tabs stand right before `offset`.
pub fn margin_before(text: &str, offset: usize) -> usize {
    offset - text[..offset].trim_end_matches([' ', '\t']).len()
}

/// Tells the tokens after which Scala 3 would let an indented block start, such as `=` and the `)` of `if (c)`.
#[derive(Default)]
pub struct Bodies<'t> {
    /// The token before each open bracket, and each `do` that awaits its `while`.
    open: Vec<&'t str>,
    last: &'t str,
}

impl<'t> Bodies<'t> {
    /// Takes each token in turn.
    pub fn follows(&mut self, token: &'t str) -> bool {
        let before = std::mem::replace(&mut self.last, token);
        match token {
            "(" | "[" | "{" => self.open.push(before),
            "do" => self.open.push("do…"),
            ")" | "]" | "}" => {
                return match self.open.pop() {
                    Some("for") => true,
                    // A guard in a `for` has no body, and nor has the `while` of a `do`.
                    Some("if") => self.open.last() != Some(&"for"),
                    Some("while") => self.open.pop_if(|outer| *outer == "do…").is_none(),
                    _ => false,
                };
            }
            _ => {}
        }
        matches!(token, "=" | "=>" | "⇒" | "<-" | "←" | "else" | "try" | "finally" | "yield" | "do" | "throw")
    }
}
