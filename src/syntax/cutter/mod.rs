//! Cuts a file without comments into classes and their members, by brackets and indentation alone.
//!
//! A cut must never fall inside a construct, but it may be missed: an item can hold several statements, and
//! the parser tells them apart. In a file whose brackets do not match, indentation ends a member.

mod boundaries;
mod names;
mod recovery;

use super::keywords::{is_arrow, is_modifier, is_soft_modifier, needs_more, opens_definition};
use super::outline::{Indentation, Item, ItemKind, MAX_NESTING, Outline, Template, TemplateKind};
use super::scan::{self, Token, TokenKind};
use crate::source::Span;

pub fn outline(text: &str) -> Outline {
    let (outline, balanced) = Cutter::cut(text, Guide::Brackets);
    if balanced { outline } else { Cutter::cut(text, Guide::Indentation).0 }
}

/// What tells where a group ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guide {
    Brackets,
    Indentation,
}

/// How a body ends.
#[derive(Clone, Copy)]
enum Until {
    End,
    /// At its closing brace. The number is the indentation of its header.
    Brace(usize),
    /// At a line that is indented no further than this.
    Outdent(usize),
}

/// The item being read.
#[derive(Default)]
struct Open<'t> {
    item: Item,
    indent: usize,
    /// Only modifiers and annotations so far.
    prefix: bool,
    /// A line ended in `=`, `then` or the like, so deeper lines belong to it.
    indented: bool,
    /// The last token lets a statement end.
    complete: bool,
    /// Its indented lines are known to be a block of Scala 3, so the definitions in them are local.
    has_block: bool,
    has_parents: bool,
    /// A `do` of Scala 2 has been read, and its `while` has not.
    awaits_while: bool,
    /// The first token after its modifiers.
    keyword: &'t str,
    last: &'t str,
    template: Option<(TemplateKind, Span)>,
}

struct Cutter<'t> {
    text: &'t str,
    at: usize,
    /// The indentation of the current line.
    indent: usize,
    guide: Guide,
    balanced: bool,
    outline: Outline,
}

impl<'t> Cutter<'t> {
    fn cut(text: &'t str, guide: Guide) -> (Outline, bool) {
        let mut cutter =
            Cutter { text, at: 0, indent: 0, guide, balanced: true, outline: Outline::default() };
        let file = cutter.add_template(TemplateKind::Package, Span::default(), Span::default(), None);
        cutter.body(file, Until::End, 0);
        cutter.outline.items.shrink_to_fit();
        (cutter.outline, cutter.balanced)
    }

    fn add_template(&mut self, kind: TemplateKind, name: Span, header: Span, parent: Option<usize>) -> usize {
        let (self_type, items) = (Span::default(), Vec::new());
        self.outline.templates.push(Template { kind, name, header, span: header, self_type, parent, items });
        self.outline.templates.len() - 1
    }

    fn after(&self, token: Token) -> Token<'t> {
        scan::token(self.text, token.span.end)
    }

    fn opens_definition(&self, token: Token) -> bool {
        opens_definition(token.word, if is_soft_modifier(token.word) { self.after(token).word } else { "" })
    }

    /// Whether a soft keyword is one here, as in `end f` or `export a.b`. In Scala 2 it is a name like any other.
    fn is_keyword(&self, token: Token) -> bool {
        let next = self.after(token);
        let is_word = next.kind == TokenKind::Word;
        match token.word {
            _ if next.starts_line() => false,
            "end" => is_word && (self.after(next).starts_line() || self.after(next).kind == TokenKind::Close),
            "extension" => matches!(next.word, "(" | "["),
            "export" => is_word && self.after(next).word == ".",
            "given" => is_word || (next.kind == TokenKind::Open && !next.gap.is_empty()),
            _ => is_word,
        }
    }

    fn body(&mut self, owner: usize, until: Until, nesting: usize) {
        let mut open: Option<Open<'t>> = None;
        let mut margins = Vec::new();
        while let Some(token) = scan::tokens_from(self.text, self.at).next() {
            let (word, line) = (token.word, token.indent());
            match until {
                Until::Outdent(limit) if line.is_some_and(|indent| indent <= limit) || word == "}" => break,
                Until::Brace(limit)
                    if word == "}"
                        && (self.guide == Guide::Brackets || line.is_none_or(|at| at <= limit)) =>
                {
                    self.at = token.span.end;
                    return self.close(open);
                }
                _ => self.balanced &= token.kind != TokenKind::Close,
            }
            self.at = token.span.end;
            self.indent = line.unwrap_or(self.indent);
            if let Some(item) = &mut open {
                if (line.is_some() || item.last == ";") && self.starts_item(item, token) {
                    self.close(open.take());
                } else if line.is_some() {
                    item.indented |= !item.complete && !item.prefix && item.last != ",";
                    item.has_block |= item.indented && self.opens_definition(token);
                }
            }
            // Margins are compared as text, because a tab is not as deep as a space.
            if let (None, Some(width), Indentation::Unknown) = (&open, line, self.outline.indentation)
                && let margin = &token.gap[token.gap.len() - width..]
                && !margins.contains(&margin)
                && self.opens_definition(token)
            {
                margins.push(margin);
                if margins.len() == 3 {
                    self.outline.indentation = Indentation::Ragged;
                }
            }
            let item = open.get_or_insert_with(|| {
                let item = Item { span: token.span, owner, ..Item::default() };
                Open { item, indent: self.indent, prefix: true, ..Open::default() }
            });
            if let Some((kind, name)) = item.template
                && self.opens_body(item, token)
            {
                let template = self.add_template(kind, name, item.item.span, Some(owner));
                if word == ":" {
                    self.outline.indentation = Indentation::Significant;
                }
                let until = if word == "{" { Until::Brace(item.indent) } else { Until::Outdent(item.indent) };
                self.body(template, until, nesting + 1);
                self.outline.templates[template].span.end = self.at;
                open = None;
            } else if is_arrow(word) && self.is_self_type(item) {
                self.outline.templates[owner].self_type = item.item.span;
                open = None;
            } else {
                self.take(item, token, nesting);
            }
        }
        self.balanced &= !matches!(until, Until::Brace(_));
        self.close(open);
    }

    fn take(&mut self, open: &mut Open<'t>, token: Token<'t>, nesting: usize) {
        let word = token.word;
        if token.kind == TokenKind::Open {
            self.skip_group(token.span.start, open.indent);
        }
        match word {
            "def" | "val" | "var" | "given" => open.item.names.extend(self.names_after(token)),
            "{" if open.keyword == "extension" && open.item.equals.is_none() => {
                open.item.names.extend(self.methods_in(token.span.up_to(self.at)));
            }
            "=" => _ = open.item.equals.get_or_insert(token.span.start),
            ":" => _ = open.item.colon.get_or_insert(token.span.start),
            "extends" => open.has_parents = true,
            _ => {}
        }
        let in_prefix = || {
            let is_soft = is_soft_modifier(word) && self.is_keyword(token);
            is_modifier(word) || is_soft || matches!(open.last, "@" | ".")
        };
        if open.prefix
            && !in_prefix()
            && (open.last.is_empty() || (token.kind != TokenKind::Open && word != "."))
        {
            self.classify(open, token, nesting);
        } else if open.item.kind == ItemKind::Import && !may_be_in_import(open, word) {
            // The code is not valid, and the parser must get to say so.
            open.item.kind = ItemKind::Statement;
        }
        open.complete = match token.kind {
            TokenKind::Open => !matches!(open.last, "if" | "while" | "for") || open.awaits_while,
            TokenKind::Word => !needs_more(word) || matches!(open.last, "end" | "."),
            TokenKind::Operator => word == "???" || (open.item.kind == ItemKind::Import && open.last == "."),
            _ => !matches!(word, "." | ","),
        };
        open.awaits_while = match word {
            "do" => open.last.is_empty() || self.after(token).word == "{",
            _ => open.awaits_while && open.last != "while",
        };
        open.last = word;
        open.item.span.end = self.at;
    }

    /// `token` is the first after the item's modifiers.
    fn classify(&self, open: &mut Open<'t>, token: Token<'t>, nesting: usize) {
        let word = match token.word {
            "end" | "enum" | "export" | "extension" | "given" if !self.is_keyword(token) => "",
            word => word,
        };
        open.keyword = word;
        open.prefix = word == "package" && self.after(token).word == "object";
        let kind = match word {
            "object" if open.last == "package" => Some(TemplateKind::PackageObject),
            "object" => Some(TemplateKind::Object),
            "class" | "trait" | "enum" => Some(TemplateKind::Class),
            "package" if !open.prefix => Some(TemplateKind::Package),
            _ => None,
        };
        if nesting < MAX_NESTING {
            let name = scan::tokens_from(self.text, self.at).next().unwrap_or(token).span;
            open.template = kind.map(|kind| (kind, name));
        }
        open.indented = word == "extension";
        open.item.kind = match word {
            "def" | "extension" => ItemKind::Def,
            "val" | "var" | "given" => ItemKind::Value,
            "import" | "package" | "export" | "type" | "end" => ItemKind::Import,
            _ => ItemKind::Statement,
        };
    }

    fn skip_group(&mut self, start: usize, indent: usize) {
        self.at = match self.guide {
            Guide::Indentation => self.recovered_group_end(start, indent),
            Guide::Brackets => {
                let end = scan::group_end(self.text.as_bytes(), start);
                self.balanced &= end.is_some();
                end.unwrap_or(self.text.len())
            }
        };
    }

    fn close(&mut self, open: Option<Open>) {
        let Some(Open { item, template, .. }) = open else { return };
        match template {
            Some((kind, name)) if kind != TemplateKind::Package => {
                self.add_template(kind, name, item.span, Some(item.owner));
            }
            _ => {
                self.outline.templates[item.owner].items.push(self.outline.items.len());
                self.outline.items.push(item);
            }
        }
    }
}

/// Only a type has round brackets, and none of these has `=` but a type alias.
fn may_be_in_import(open: &Open, word: &str) -> bool {
    match word {
        "(" | "=" => open.keyword == "type",
        "{" => open.keyword == "type" || open.last == ".",
        _ => true,
    }
}
