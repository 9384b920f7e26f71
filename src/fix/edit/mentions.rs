//! Records which statements of a block mention each name.

use rustc_hash::FxHashMap;

use super::scope::{is_ambient, is_eager};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind};
use crate::syntax::{File, words};

/// The first and the last statement that mention a name.
#[derive(Clone, Copy)]
pub struct Extent {
    pub first: usize,
    pub last: usize,
}

/// It errs towards too many mentions, which only keeps a name in scope for longer than it must be.
#[derive(Default)]
pub struct Mentions<'p> {
    anywhere: FxHashMap<&'p str, Extent>,
    in_paths: FxHashMap<&'p str, Extent>,
    /// For each statement, the first one that uses a definition in it or after it.
    earliest_use: Vec<usize>,
}

fn record<'p>(extents: &mut FxHashMap<&'p str, Extent>, name: &'p str, index: usize) {
    extents.entry(name).or_insert(Extent { first: index, last: index }).last = index;
}

impl<'p> Mentions<'p> {
    pub fn of(file: &'p File, statements: &[&'p Expr]) -> Self {
        let mut mentions = Mentions::default();
        for (index, statement) in statements.iter().enumerate() {
            let used = statement.free_names().into_iter().map(|(name, _)| name);
            for name in used.chain(statement.defined_names()) {
                record(&mut mentions.anywhere, name, index);
            }
            statement.walk(&mut |expr| {
                for name in path_roots(file, expr) {
                    record(&mut mentions.anywhere, name, index);
                    record(&mut mentions.in_paths, name, index);
                }
                true
            });
        }
        let mut after_val = 0;
        for (index, statement) in statements.iter().enumerate() {
            let uses = statement.defined_names().into_iter().filter_map(|name| mentions.of_name(name));
            let mut first = uses.map(|uses| uses.first).fold(index, usize::min);
            if is_eager(statement, file.slice(statement.span)) {
                after_val = index + 1;
            } else if is_ambient(statement) && !matches!(statement.kind, Kind::Import(_)) {
                // Any statement since the last `val` may use an implicit.
                first = first.min(after_val);
            }
            mentions.earliest_use.push(first);
        }
        for index in (1..statements.len()).rev() {
            mentions.earliest_use[index - 1] =
                mentions.earliest_use[index - 1].min(mentions.earliest_use[index]);
        }
        mentions
    }

    /// A statement before the one at `end` uses a definition that stands there or later.
    pub fn is_crossed(&self, end: usize) -> bool {
        self.earliest_use.get(end).is_some_and(|&first| first < end)
    }

    /// The statements that define or use `name`.
    pub fn of_name(&self, name: &str) -> Option<Extent> {
        self.anywhere.get(name).copied()
    }

    /// The statements that have `name` in a type, a pattern or an import.
    pub fn in_paths(&self, name: &str) -> Option<Extent> {
        self.in_paths.get(name).copied()
    }
}

/// The names that start a path in the types, patterns and imports of `expr` itself.
///
/// The tree keeps only part of a type or a pattern, so these are the tokens that no child covers.
fn path_roots<'p>(file: &'p File, expr: &'p Expr) -> Vec<&'p str> {
    let mut bound = expr.defined_names();
    let mut from = expr.span.start;
    match &expr.kind {
        Kind::Import(imports) => {
            return imports.iter().filter_map(|import| import.path.first()).map(String::as_str).collect();
        }
        Kind::Call(call) if !call.types.is_empty() => from = call.name_span.end,
        Kind::Def(function) | Kind::Lambda(function) => {
            bound.extend(function.parameters.iter().flat_map(|parameter| parameter.pattern.names()));
        }
        Kind::Match { cases, .. } => bound.extend(cases.iter().flat_map(|case| case.pattern.names())),
        Kind::Try(attempt) => bound.extend(attempt.cases.iter().flat_map(|case| case.pattern.names())),
        Kind::Let(_) | Kind::Class(_) | Kind::New(_) | Kind::Typed(..) | Kind::TypeAlias(..) => {}
        _ => return Vec::new(),
    }
    let mut gaps = Vec::new();
    expr.each_child(&mut |child| {
        gaps.push(Span::new(from, child.span.start.max(from)));
        from = from.max(child.span.end);
    });
    gaps.push(Span::new(from, expr.span.end.max(from)));
    let mut roots = Vec::new();
    for text in gaps.into_iter().map(|gap| file.slice(gap)) {
        for word in words(text).filter(|word| !text[..word.start].trim_end().ends_with('.')) {
            let name = &text[word.range()];
            if !bound.contains(&name) || text[word.end..].starts_with('.') {
                roots.push(name.trim_matches('`'));
            }
        }
    }
    roots
}
