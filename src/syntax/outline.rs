//! Cuts a file without comments into classes and their members, by brackets and indentation alone.
//!
//! A cut must never fall inside a construct, but it may be missed: an item can hold several statements, and
//! the parser tells them apart. In a file whose brackets do not match, indentation ends a member.

use super::scan::{self, Token, TokenKind};
use crate::source::Span;

/// Classes nested deeper than this stay inside an item.
pub const MAX_NESTING: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateKind {
    /// The file itself, or a package.
    Package,
    Class,
    Object,
    PackageObject,
}

/// A body of definitions.
#[derive(Debug)]
pub struct Template {
    pub kind: TemplateKind,
    pub name: Span,
    /// From its modifiers to its body.
    pub header: Span,
    /// `self: Other =>`
    pub self_type: Span,
    pub parent: Option<usize>,
    pub items: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Def,
    Value,
    /// An import or a package clause.
    Import,
    Statement,
}

#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
    pub owner: usize,
    /// The names after `def`, `val` and `var` outside its brackets.
    pub names: Vec<Span>,
    /// The first `=` outside its brackets: in a `def`, the end of the signature.
    pub equals: Option<usize>,
    /// The first `:` outside its brackets: in a `def`, the start of the result type.
    pub colon: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// The file itself comes first.
    pub templates: Vec<Template>,
    pub items: Vec<Item>,
    /// Some class is opened by a colon, not a brace.
    pub braceless: bool,
}

impl Template {
    pub fn new(kind: TemplateKind, name: Span, header: Span, parent: Option<usize>) -> Template {
        Template { kind, name, header, self_type: Span::default(), parent, items: Vec::new() }
    }
}

impl Outline {
    pub fn add_item(&mut self, item: Item) {
        self.templates[item.owner].items.push(self.items.len());
        self.items.push(item);
    }

    pub fn of(text: &str) -> Outline {
        let (outline, balanced) = Cutter::cut(text, false);
        if balanced { outline } else { Cutter::cut(text, true).0 }
    }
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
struct Open<'t> {
    item: Item,
    indent: usize,
    /// Only modifiers and annotations so far.
    prefix: bool,
    /// A line ended in `=`, `then` or the like, so deeper lines belong to it.
    indented: bool,
    /// The last token lets a statement end.
    complete: bool,
    first: &'t str,
    last: &'t str,
    template: Option<(TemplateKind, Span)>,
}

struct Cutter<'t> {
    text: &'t str,
    at: usize,
    /// The indentation of the current line.
    indent: usize,
    by_indentation: bool,
    balanced: bool,
    outline: Outline,
}

fn is_modifier(word: &str) -> bool {
    matches!(
        word,
        "private" | "protected" | "override" | "final" | "sealed" | "abstract" | "implicit" | "lazy" | "@"
    )
}

fn is_soft_modifier(word: &str) -> bool {
    matches!(word, "case" | "inline" | "transparent" | "open" | "opaque" | "infix")
}

fn is_definer(word: &str) -> bool {
    matches!(word, "def" | "val" | "var" | "class" | "object" | "trait" | "type" | "import" | "package")
}

fn joins_lines(word: &str) -> bool {
    matches!(word, "else" | "catch" | "finally" | "yield" | "match" | "extends" | "with" | "then" | "do")
        || matches!(word, "derives" | "case" | "end" | "forSome")
}

fn needs_more(word: &str) -> bool {
    joins_lines(word) || matches!(word, "if" | "while" | "for" | "try" | "new" | "throw" | "return")
}

impl<'t> Cutter<'t> {
    fn cut(text: &'t str, by_indentation: bool) -> (Outline, bool) {
        let mut cutter =
            Cutter { text, at: 0, indent: 0, by_indentation, balanced: true, outline: Outline::default() };
        let file = cutter.add_template(TemplateKind::Package, Span::default(), Span::default(), None);
        cutter.body(file, Until::End, 0);
        (cutter.outline, cutter.balanced)
    }

    fn add_template(&mut self, kind: TemplateKind, name: Span, header: Span, parent: Option<usize>) -> usize {
        self.outline.templates.push(Template::new(kind, name, header, parent));
        self.outline.templates.len() - 1
    }

    /// The next token after `from`, and its indentation if it is the first on its line.
    fn peek(&self, from: usize) -> Option<(Token, Option<usize>)> {
        let token = scan::token(self.text.as_bytes(), from)?;
        let gap = &self.text.as_bytes()[from..token.span.start];
        let indent = gap.iter().rev().position(|&byte| byte == b'\n');
        Some((token, indent.or((from == 0).then_some(gap.len()))))
    }

    fn word_after(&self, token: Token) -> &'t str {
        self.peek(token.span.end).map_or("", |(next, _)| &self.text[next.span.range()])
    }

    fn opens_definition(&self, token: Token) -> bool {
        let word = &self.text[token.span.range()];
        is_modifier(word)
            || is_definer(word)
            || (is_soft_modifier(word) && is_definer(self.word_after(token)))
    }

    fn body(&mut self, owner: usize, until: Until, nesting: usize) {
        let mut open: Option<Open<'t>> = None;
        while let Some((token, line)) = self.peek(self.at) {
            let word = &self.text[token.span.range()];
            match until {
                Until::Outdent(limit) if line.is_some_and(|indent| indent <= limit) || word == "}" => break,
                Until::Brace(limit)
                    if word == "}" && (!self.by_indentation || line.is_none_or(|at| at <= limit)) =>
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
                } else if line.is_some() && !item.complete && !item.prefix && item.last != "," {
                    item.indented = true;
                }
            }
            let item = open.get_or_insert_with(|| Open::at(token.span, word, owner, self.indent));
            let opens_body =
                word == "{" || (word == ":" && self.peek(self.at).is_none_or(|(_, line)| line.is_some()));
            if let Some((kind, name)) = item.template.filter(|_| opens_body && nesting < MAX_NESTING) {
                let template = self.add_template(kind, name, item.item.span, Some(owner));
                self.outline.braceless |= word == ":";
                let until = if word == "{" { Until::Brace(item.indent) } else { Until::Outdent(item.indent) };
                self.body(template, until, nesting + 1);
                open = None;
            } else if word == "=>" && item.item.kind == ItemKind::Statement && self.is_self_type(item) {
                self.outline.templates[owner].self_type = item.item.span;
                open = None;
            } else {
                self.take(item, token, nesting);
            }
        }
        self.balanced &= !matches!(until, Until::Brace(_));
        self.close(open);
    }

    fn is_self_type(&self, open: &Open) -> bool {
        let owner = open.item.owner;
        owner > 0
            && self.outline.templates[owner].items.is_empty()
            && !open.indented
            && open.item.equals.is_none()
    }

    fn starts_item(&self, open: &Open, token: Token) -> bool {
        let word = &self.text[token.span.range()];
        let level = self.indent <= open.indent;
        if open.prefix {
            false
        } else if self.opens_definition(token) {
            // A constructor's modifiers may stand on a line of their own.
            let in_header = open.template.is_some() && !level && is_modifier(word);
            !in_header && (level || (open.complete && !open.indented))
        } else {
            let joins = joins_lines(word) || (word == "while" && open.first == "do");
            matches!(token.kind, TokenKind::Word | TokenKind::Text) && level && open.complete && !joins
        }
    }

    fn take(&mut self, open: &mut Open<'t>, token: Token, nesting: usize) {
        let word = &self.text[token.span.range()];
        if token.kind == TokenKind::Open {
            self.skip_group(token.span.start, open.indent);
        }
        let next = || self.peek(self.at).map_or(token.span, |(next, _)| next.span);
        if matches!(word, "def" | "val" | "var") {
            open.item.names.push(next());
        } else if word == "=" {
            open.item.equals.get_or_insert(token.span.start);
        } else if word == ":" {
            open.item.colon.get_or_insert(token.span.start);
        }
        let in_prefix = || is_modifier(word) || is_soft_modifier(word) || matches!(open.last, "@" | ".");
        if open.prefix
            && !in_prefix()
            && (open.last.is_empty() || (token.kind != TokenKind::Open && word != "."))
        {
            open.prefix = word == "package" && self.word_after(token) == "object";
            let kind = match word {
                "object" if open.last == "package" => Some(TemplateKind::PackageObject),
                "object" => Some(TemplateKind::Object),
                "class" | "trait" | "enum" => Some(TemplateKind::Class),
                "package" if !open.prefix => Some(TemplateKind::Package),
                _ => None,
            };
            open.template = kind.filter(|_| nesting < MAX_NESTING).map(|kind| (kind, next()));
            open.indented = word == "extension";
            open.item.kind = match word {
                "def" | "extension" => ItemKind::Def,
                "val" | "var" | "given" => ItemKind::Value,
                "import" | "package" | "export" | "type" | "end" => ItemKind::Import,
                _ => ItemKind::Statement,
            };
        }
        open.complete = match token.kind {
            TokenKind::Open => !matches!(open.last, "if" | "while" | "for") || open.first == "do",
            TokenKind::Word => !needs_more(word) || open.last == "end",
            TokenKind::Operator => word == "???" || open.item.kind == ItemKind::Import,
            _ => !matches!(word, "." | ","),
        };
        open.last = word;
        open.item.span.end = self.at;
    }

    fn skip_group(&mut self, start: usize, indent: usize) {
        let gives_up = |line: usize| {
            let first =
                || scan::token(self.text.as_bytes(), line).map(|token| (token, token.span.start - line));
            self.by_indentation
                && !matches!(self.text.as_bytes().get(line), Some(b'\n' | b'\r'))
                && first().is_some_and(|(token, depth)| match token.kind {
                    TokenKind::Close => depth < indent,
                    _ => depth <= indent && self.opens_definition(token),
                })
        };
        let end = scan::group_end(self.text.as_bytes(), start, gives_up);
        self.balanced &= end.is_ok();
        self.at = end.unwrap_or_else(|end| end);
    }

    fn close(&mut self, open: Option<Open>) {
        let Some(Open { item, template, .. }) = open else { return };
        match template {
            Some((kind, name)) if kind != TemplateKind::Package => {
                self.add_template(kind, name, item.span, Some(item.owner));
            }
            _ => self.outline.add_item(item),
        }
    }
}

impl<'t> Open<'t> {
    fn at(span: Span, first: &'t str, owner: usize, indent: usize) -> Self {
        let item =
            Item { kind: ItemKind::Statement, span, owner, names: Vec::new(), equals: None, colon: None };
        Open { item, indent, prefix: true, indented: false, complete: false, first, last: "", template: None }
    }
}
