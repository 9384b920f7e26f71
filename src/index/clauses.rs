//! Reads the few tokens that follow a keyword, to learn which names a clause defines, extends or renames.
//!
//! Each function is given the offset just past the keyword. Where it is unsure, it gives too many names.

use crate::syntax::{TokenKind, group_end, token};

/// A clause is read for no more than so many bytes past a bracket, so that nested clauses take linear time.
const MAX_GROUP: usize = 4096;

/// The tokens of code from `at` on.
fn code(text: &str, mut at: usize) -> impl Iterator<Item = (TokenKind, &str, usize)> {
    let all = std::iter::from_fn(move || {
        let found = token(text.as_bytes(), at)?;
        at = found.span.end;
        Some((found.kind, text.get(found.span.range()).unwrap_or_default(), at))
    });
    all.filter(|&(kind, ..)| kind != TokenKind::Comment)
}

/// Visits the names of the path `a.b.C` that starts at `at`, and returns where it ends.
fn path<'t>(text: &'t str, mut at: usize, mut visit: impl FnMut(&'t str)) -> usize {
    while let Some((TokenKind::Word | TokenKind::Operator, name, end)) = code(text, at).next() {
        visit(name.trim_matches('`'));
        match code(text, end).next() {
            Some((_, "." | "#", next)) => at = next,
            _ => return end,
        }
    }
    at
}

/// The first token after the type arguments and arguments at `at`, and its end. `None` if they are too long.
fn after_arguments(text: &str, mut at: usize) -> Option<(&str, usize)> {
    let near = &text.as_bytes()[..text.len().min(at + MAX_GROUP)];
    loop {
        match code(text, at).next().unwrap_or((TokenKind::Other, "", at)) {
            (_, "(" | "[", end) if end < near.len() => at = group_end(near, end - 1)?,
            (_, "(" | "[", _) => return None,
            (_, word, end) => return Some((word, end)),
        }
    }
}

/// The name that a definition defines.
pub fn name(text: &str, after: usize) -> Option<&str> {
    code(text, after).next().map(|(_, name, _)| name)
}

/// The names that a `val`, a `var` or a `given` defines, which may stand in a pattern.
pub fn value_names(text: &str, after: usize) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let head = code(text, after).take_while(move |&(kind, word, end)| {
        depth += i32::from(kind == TokenKind::Open) - i32::from(kind == TokenKind::Close);
        end < after + MAX_GROUP && (depth > 0 || !matches!(word, ":" | "="))
    });
    head.filter(|(kind, ..)| matches!(kind, TokenKind::Word | TokenKind::Operator)).map(|(_, name, _)| name)
}

/// The name after `package object`.
pub fn package_object(text: &str, after: usize) -> Option<&str> {
    let (_, word, end) = code(text, after).next()?;
    if word == "object" { name(text, end) } else { None }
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
    while let Some((_, "package", after)) = code(text, at).find(|&(_, word, _)| word != ";") {
        let mut clause = Vec::new();
        let end = path(text, after, |name| clause.push(name));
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
        while let Some((_, "(", end)) = code(text, after).next() {
            after = end;
        }
        let mut last = None;
        let mut end = path(text, after, |name| last = Some(name));
        parents.extend(last);
        loop {
            match code(text, end).next() {
                Some((_, "(" | "[", open)) => {
                    end = group_end(text.as_bytes(), open - 1).unwrap_or(text.len());
                }
                Some((_, "," | "&", next)) => break after = next,
                _ => return parents,
            }
        }
    }
}

/// The class after `new`, if a body or a mixin may follow it.
pub fn anonymous_parent(text: &str, after: usize) -> Option<&str> {
    let mut last = None;
    let end = path(text, after, |name| last = Some(name));
    match after_arguments(text, end) {
        None | Some(("{" | ":" | "with" | "@", _)) => last,
        Some(_) => None,
    }
}

/// The names in the signature of a `given`, any of which may be the class that its body extends.
pub fn given_types(text: &str, after: usize) -> impl Iterator<Item = &str> {
    names_until(text, after, |word| matches!(word, "with" | "="))
}

/// Each name on the right of `type Alias = …`, with the alias.
pub fn type_alias(text: &str, after: usize) -> Vec<(&str, &str)> {
    let Some((TokenKind::Word | TokenKind::Operator, alias, end)) = code(text, after).next() else {
        return Vec::new();
    };
    let Some(("=" | "<:" | ">:", right)) = after_arguments(text, end) else { return Vec::new() };
    names_until(text, right, |_| false).map(|name| (name, alias)).collect()
}

/// The names from `at` to the next definition, brace or statement, or to a word that `ends` them.
fn names_until(text: &str, at: usize, ends: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
    // The end of the last token, if a type may end with it.
    let mut complete = None;
    let tokens = code(text, at).take_while(move |&(kind, word, end)| {
        let is_name = kind == TokenKind::Word && word != "with";
        let starts_statement = is_name && complete.is_some_and(|last: usize| text[last..end].contains('\n'));
        complete = (is_name || kind == TokenKind::Close).then_some(end);
        !starts_statement && !ends(word) && !matches!(word, "type" | "given" | "{" | "}" | ";")
    });
    tokens.filter(|&(kind, ..)| kind == TokenKind::Word).map(|(_, name, _)| name)
}

/// The rest of the line is one whole path, as in most imports.
fn is_plain_import(rest: &[u8]) -> bool {
    let rest = rest.trim_ascii_start();
    let length = rest.iter().position(|&byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'.' | b'_'));
    length.is_some_and(|end| matches!(rest[end], b'\n' | b'\r') && !rest[..end].ends_with(b"."))
}

/// Each name that an `import` renames, with its new name.
pub fn renames(text: &str, after: usize) -> Vec<(&str, &str)> {
    if is_plain_import(&text.as_bytes()[after..]) {
        return Vec::new();
    }
    let (mut tokens, mut pairs) = (code(text, after).map(|(_, word, _)| word), Vec::new());
    let mut in_braces = false;
    while let Some(mut word) = tokens.next() {
        if word == "{" {
            in_braces = true;
            word = tokens.next().unwrap_or_default();
        }
        let mut next = tokens.next().unwrap_or_default();
        if matches!(next, "=>" | "⇒" | "as") {
            pairs.extend(tokens.next().filter(|&alias| alias != "_").map(|alias| (word, alias)));
            next = tokens.next().unwrap_or_default();
        }
        while in_braces && !matches!(next, "," | "}" | "" | "import" | "export") {
            next = tokens.next().unwrap_or_default();
        }
        if in_braces && next == "}" {
            in_braces = false;
            next = tokens.next().unwrap_or_default();
        }
        if !matches!(next, "." | ",") {
            break;
        }
    }
    pairs
}
