//! Tells how far the statement or definition reaches that starts or ends at a place.

use rustc_hash::FxHashMap;

use super::file::File;
use super::keywords::{is_definer, is_modifier, is_soft_modifier};
use super::scan::{self, Token};
use super::tree::{BlockStyle, Case, Expr, Kind};
use crate::source::Span;

/// It parses only the items that it is asked about.
pub struct Extents<'f> {
    file: &'f File,
    /// The widest code that starts at each offset.
    by_start: FxHashMap<usize, Span>,
    /// The narrowest statement that ends at each offset. Without braces, the definition around it ends there too.
    by_end: FxHashMap<usize, Span>,
}

impl<'f> Extents<'f> {
    pub fn of(file: &'f File) -> Self {
        let mut extents = Extents { file, by_start: FxHashMap::default(), by_end: FxHashMap::default() };
        file.templates().iter().skip(1).for_each(|template| extents.add_statement(template.span));
        extents
    }

    /// The definition, statement, `case` or expression whose first token is at `start`. A definition also starts
    /// after each of its annotations.
    pub fn starting_at(&mut self, start: usize) -> Option<Span> {
        self.read_item_at(start);
        self.by_start.get(&start).copied()
    }

    /// The statement or definition whose last token ends at `end`.
    pub fn ending_at(&mut self, end: usize) -> Option<Span> {
        self.read_item_at(end.checked_sub(1)?);
        self.by_end.get(&end).copied()
    }

    fn read_item_at(&mut self, offset: usize) {
        let Some(item) = self.file.item_at(offset) else { return };
        let whole = self.file.items()[item].span;
        // Reading an item always records its start.
        if self.by_start.contains_key(&whole.start) {
            return;
        }
        for statement in self.file.statements(item) {
            self.add_statement(statement.span);
            statement.walk(&mut |expr| {
                self.add_parts(expr);
                true
            });
        }
        // An `extension` is one item, of which only the methods are statements.
        self.by_start.entry(whole.start).or_insert(whole);
        self.by_end.entry(whole.end).or_insert(whole);
    }

    fn add_parts(&mut self, expr: &Expr) {
        let (statements, cases): (&[Expr], &[Case]) = match &expr.kind {
            Kind::Block(block) if block.style != BlockStyle::Implied => (&block.statements, &[]),
            Kind::New(class) | Kind::Class(class) => (&class.body, &[]),
            Kind::Match { cases, .. } => (&[], cases),
            Kind::Try(attempt) => (&[], &attempt.cases),
            _ => (&[], &[]),
        };
        statements.iter().for_each(|statement| self.add_statement(statement.span));
        cases.iter().for_each(|case| self.add_start(case.head.start, case.head.cover(case.body.span)));
        // A block without braces starts where its first statement does, and so may what lowering makes of a `for`.
        let has_own_start = match &expr.kind {
            Kind::Block(block) => block.style == BlockStyle::Braces,
            Kind::Match { subject, .. } => {
                subject.span.len() > 0 || self.file.slice(expr.span).starts_with('{')
            }
            _ => true,
        };
        if has_own_start {
            self.add_start(expr.span.start, expr.span);
        }
    }

    fn add_start(&mut self, start: usize, span: Span) {
        let known = self.by_start.entry(start).or_insert(span);
        *known = known.cover(span);
    }

    fn add_statement(&mut self, span: Span) {
        self.add_start(span.start, span);
        let text = &self.file.text()[..span.end];
        if text[span.start..].starts_with('@') {
            for Token { word, span: token, .. } in scan::tokens_from(text, span.start) {
                if is_modifier(word) || is_soft_modifier(word) || is_definer(word) {
                    self.add_start(token.start, span);
                }
                if is_definer(word) {
                    break;
                }
            }
        }
        let known = self.by_end.entry(span.end).or_insert(span);
        known.start = known.start.max(span.start);
    }
}
