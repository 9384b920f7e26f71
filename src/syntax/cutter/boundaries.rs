//! Decides where an item or a header ends.

use super::{Cutter, Guide, Open};
use crate::syntax::dialect::is_stray_definition;
use crate::syntax::keywords::{is_definer, is_modifier, joins_lines};
use crate::syntax::outline::{Indentation, ItemKind, TemplateKind};
use crate::syntax::scan::{self, Token, TokenKind};

impl Cutter<'_> {
    /// Whether `token`, which is the first on its line or follows a semicolon, starts a new item.
    pub(super) fn starts_item(&self, open: &Open, token: Token) -> bool {
        let word = token.word;
        let level = self.indent <= open.indent;
        let is_end_marker = word == "end" && self.is_keyword(token);
        let holds_no_code = open.item.kind == ItemKind::Import || open.template.is_some();
        if open.prefix {
            false
        } else if self.opens_definition(token) {
            // A constructor's modifiers may stand on a line of their own.
            let in_header = open.keyword == "class"
                && !level
                && is_modifier(word)
                && self.modifies_constructor(open, token);
            !in_header && (level || (open.complete && self.ends_above_deeper_definition(open, token)))
        } else if holds_no_code {
            open.complete && !is_end_marker && (open.last == ";" || !self.continues_declaration(open, token))
        } else {
            let joins = joins_lines(word) || is_end_marker || (word == "while" && open.awaits_while);
            matches!(token.kind, TokenKind::Word | TokenKind::Text) && level && open.complete && !joins
        }
    }

    /// Whether the modifiers that start at `first` lead to parameters, and not to another definition.
    fn modifies_constructor(&self, open: &Open, first: Token) -> bool {
        let is_in_header = |word: &str| matches!(word, "(" | "{" | "extends");
        let mut words = scan::tokens_from(self.text, first.span.start).map(|token| token.word);
        !open.has_parents
            && words.find(|word| is_in_header(word) || is_definer(word)).is_some_and(is_in_header)
    }

    fn ends_above_deeper_definition(&self, open: &Open, definition: Token) -> bool {
        match open.keyword {
            _ if open.item.kind == ItemKind::Import || open.template.is_some() => true,
            // Where brackets do not match, a stray one may have ended a body too soon.
            _ if self.guide == Guide::Indentation => false,
            _ if !open.indented => true,
            "def" | "val" | "var"
                if !open.has_block && self.outline.indentation != Indentation::Significant =>
            {
                is_stray_definition(self.text, &definition, open.keyword, open.indent)
            }
            _ => false,
        }
    }

    /// Whether a line goes on with an import, a type alias or a header that could have ended above it. No code may
    /// be taken for part of those, however it is indented, since nothing would look at it there.
    fn continues_declaration(&self, open: &Open, token: Token) -> bool {
        let is_adjacent = token.line_ends() == 1;
        let is_class = open.template.is_some_and(|(kind, _)| kind != TemplateKind::Package);
        let takes_parameters = is_class && open.keyword != "object" && !open.has_parents;
        match token.word {
            "." | "," | "[" | ";" | "extends" | "with" | "derives" | "forSome" | "match" => true,
            "case" => open.keyword == "type",
            "(" => takes_parameters && (is_adjacent || self.opens_parameters(token)),
            "{" => is_class || (is_adjacent && matches!(open.keyword, "package" | "type")),
            word => token.kind == TokenKind::Operator && !matches!(word, "!" | "-" | "+" | "~" | "???"),
        }
    }

    /// A comment between two lists of parameters looks like a blank line, so the list itself must tell.
    fn opens_parameters(&self, bracket: Token) -> bool {
        let first = self.after(bracket);
        self.opens_definition(first) || first.word == "using" || self.after(first).word == ":"
    }

    /// Whether `token` opens the body of the template whose header is `open`.
    pub(super) fn opens_body(&self, open: &Open, token: Token) -> bool {
        match token.word {
            // Early definitions, as in `extends { val n = 1 } with Base`, belong to the header.
            "{" if open.last == "extends" => {
                scan::outer_tokens(self.text, token.span.start).nth(1).is_none_or(|next| next.word != "with")
            }
            "{" => true,
            ":" => self.after(token).starts_line(),
            _ => false,
        }
    }

    /// Whether `open`, which an arrow follows, is the `self` or `self: Other` that starts a class's body.
    pub(super) fn is_self_type(&self, open: &Open) -> bool {
        let owner = &self.outline.templates[open.item.owner];
        let is_first = owner.kind != TemplateKind::Package && owner.items.is_empty();
        let second = || scan::tokens_from(&self.text[..open.item.span.end], open.item.span.start).nth(1);
        is_first
            && open.item.kind == ItemKind::Statement
            && open.item.equals.is_none()
            && !open.last.is_empty()
            && second().is_none_or(|second| open.item.colon == Some(second.span.start))
    }
}
