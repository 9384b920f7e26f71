//! Reads the few tokens that follow a keyword, to learn which names a clause defines, extends or renames.
//!
//! Most functions are given the offset just past the keyword. Where one is unsure, it gives too many names.

use crate::source::Span;
use crate::syntax::{Selector, Token, TokenKind, first_import, group_end, tokens_from};

/// A clause is read for no more than so many bytes past a bracket, so that nested clauses take linear time.
const MAX_GROUP: usize = 4096;

/// A name, and another name for it.
pub type Alias = (Box<str>, Box<str>);

/// The tokens of code from `at` on.
fn code(text: &str, at: usize) -> impl Iterator<Item = Token<'_>> {
    tokens_from(text, at).filter(|token| token.kind != TokenKind::Comment)
}

/// The word of the first of them, and its end. Where none is left, the word is empty.
fn next(text: &str, at: usize) -> (&str, usize) {
    code(text, at).next().map_or(("", at), |token| (token.word, token.span.end))
}

fn is_name(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Word | TokenKind::Operator)
}

/// Visits the names of the path `a.b.C` that starts at `at`, and returns where it ends.
fn path<'t>(text: &'t str, mut at: usize, mut visit: impl FnMut(&'t str)) -> usize {
    while let Some(name) = code(text, at).next().filter(is_name) {
        visit(name.word.trim_matches('`'));
        let ("." | "#", end) = next(text, name.span.end) else { return name.span.end };
        at = end;
    }
    at
}

/// The first word after the type arguments and arguments at `at`, and its end. `None` if they do not end within `limit`
/// bytes.
fn after_arguments(text: &str, mut at: usize, limit: usize) -> Option<(&str, usize)> {
    let near = &text.as_bytes()[..text.len().min(at + limit)];
    while let ("(" | "[", end) = next(text, at) {
        at = group_end(near, near.len().min(end - 1))?;
    }
    Some(next(text, at))
}

/// The name that a definition defines.
pub fn name(text: &str, after: usize) -> Option<&str> {
    code(text, after).next().map(|token| token.word)
}

/// The names that a `val`, a `var` or a `given` defines, which may stand in a pattern.
pub fn value_names(text: &str, after: usize) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let head = code(text, after).take_while(move |token| {
        depth += i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close);
        token.span.end < after + MAX_GROUP && (depth > 0 || !matches!(token.word, ":" | "="))
    });
    head.filter(is_name).map(|token| token.word)
}

/// The name after `package object`.
pub fn package_object(text: &str, after: usize) -> Option<&str> {
    let ("object", end) = next(text, after) else { return None };
    name(text, end)
}

/// The name before `after` is no qualifier, and is not being given a value, as far as the next token shows.
pub fn may_be_method(text: &str, after: usize) -> bool {
    let after = after + usize::from(text[after..].starts_with('`'));
    !matches!(name(text, after), Some("." | "]" | "="))
}

/// The leading `package a.b` clauses, joined by dots, and their end. One with a body of its own does not cover the
/// whole file.
pub fn package(text: &str) -> (String, usize) {
    let (mut at, mut names) = (0, Vec::new());
    while let Some(Token { word: "package", span, .. }) = code(text, at).find(|token| token.word != ";") {
        let mut clause = Vec::new();
        let end = path(text, span.end, |name| clause.push(name));
        if clause == ["object"] || matches!(name(text, end), Some("{" | ":")) {
            break;
        }
        names.extend(clause);
        at = end;
    }
    (names.join("."), at)
}

/// The classes after `extends` or `with`. Scala 3 lists them with commas.
pub fn parents(text: &str, mut after: usize) -> Vec<&str> {
    let mut parents = Vec::new();
    loop {
        while let ("(", end) = next(text, after) {
            after = end;
        }
        let mut last = None;
        let end = path(text, after, |name| last = Some(name));
        parents.extend(last);
        let Some(("," | "&", separator)) = after_arguments(text, end, text.len()) else { return parents };
        after = separator;
    }
}

/// The class after `new`, if a body or a mixin may follow it.
pub fn anonymous_parent(text: &str, after: usize) -> Option<&str> {
    let mut last = None;
    let end = path(text, after, |name| last = Some(name));
    match after_arguments(text, end, MAX_GROUP) {
        None | Some(("{" | ":" | "with" | "@", _)) => last,
        Some(_) => None,
    }
}

/// The names in the signature of a `given`, any of which may be the class that its body extends.
pub fn given_types(text: &str, after: usize) -> impl Iterator<Item = &str> {
    names_until(text, after, &["with", "="])
}

/// Each name on the right of `type Alias = …`, with the alias.
pub fn type_alias(text: &str, after: usize) -> Vec<Alias> {
    let Some(alias) = code(text, after).next().filter(is_name) else { return Vec::new() };
    let pair = |name: &str| (name.trim_matches('`').into(), alias.word.trim_matches('`').into());
    match after_arguments(text, alias.span.end, MAX_GROUP) {
        Some(("=" | "<:" | ">:", end)) => names_until(text, end, &[]).map(pair).collect(),
        _ => Vec::new(),
    }
}

/// The names from `at` to the next definition, brace or statement, or to one of `ends`.
fn names_until<'t>(text: &'t str, at: usize, ends: &[&str]) -> impl Iterator<Item = &'t str> {
    // The end of the last token, if a type may end with it.
    let mut complete = None;
    let tokens = code(text, at).take_while(move |&Token { kind, word, span: Span { end, .. }, .. }| {
        let is_name = kind == TokenKind::Word && word != "with";
        let starts_statement = is_name && complete.is_some_and(|last: usize| text[last..end].contains('\n'));
        complete = (is_name || kind == TokenKind::Close).then_some(end);
        !starts_statement && !ends.contains(&word) && !matches!(word, "type" | "given" | "{" | "}" | ";")
    });
    tokens.filter(|token| token.kind == TokenKind::Word).map(|token| token.word)
}

/// The rest of the line is one whole path, as in most imports.
fn is_plain_import(rest: &[u8]) -> bool {
    let rest = rest.trim_ascii_start();
    let length = rest.iter().position(|&byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'.' | b'_'));
    length.is_some_and(|end| matches!(rest[end], b'\n' | b'\r') && !rest[..end].ends_with(b"."))
}

/// Each name that the `import` or `export` at `keyword` renames, with its new name.
pub fn renames(text: &str, keyword: Span) -> Vec<Alias> {
    if is_plain_import(&text.as_bytes()[keyword.end..]) {
        return Vec::new();
    }
    let selectors = first_import(&text[keyword.start..]).into_iter().map(|import| import.selector);
    let renamed = selectors.filter_map(|selector| match selector {
        Selector::Name { original, local } if original != local => Some((original.into(), local.into())),
        _ => None,
    });
    renamed.collect()
}
