//! Searches of the text that decide what is worth parsing. Each may say yes too often, never no.

use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem;

use crate::syntax::{File, Item, ItemId, ItemKind, is_word_byte, tokens};

/// Where `word` stands in `text` as a whole word.
pub fn mentions<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    memmem::find_iter(text.as_bytes(), word).filter(move |&at| is_whole_word(text, at, at + word.len()))
}

/// No word goes on before `start` or after `end`.
pub fn is_whole_word(text: &str, start: usize, end: usize) -> bool {
    let is_word_at =
        |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(|&b| is_word_byte(b));
    !is_word_at(start.checked_sub(1)) && !is_word_at(Some(end))
}

/// Where `text` may call a method named `broadcast`.
pub fn broadcast_calls(text: &str) -> impl Iterator<Item = usize> + '_ {
    mentions(text, "broadcast").filter(|&at| is_call(text, at))
}

pub(super) fn is_call(text: &str, at: usize) -> bool {
    let after = &text[at + "broadcast".len()..];
    let before = text[..at].trim_end_matches([' ', '\t', '`']);
    // `broadcast.Broadcast` is the package, or a value of that name.
    if after.starts_with('.') || before.ends_with("def") {
        return false;
    }
    let line = || text[memchr::memrchr(b'\n', before.as_bytes()).map_or(0, |end| end + 1)..].trim_start();
    let is_prose = || ["// ", "* "].iter().any(|opening| line().starts_with(opening));
    before.ends_with('.') || after.trim_start().starts_with(['(', '[', '{']) || !is_prose()
}

/// The `def`s that may give their caller the result of one of the `calls`.
pub fn factory_items(file: &File, calls: impl Iterator<Item = usize>) -> BTreeSet<ItemId> {
    let mut by_item: BTreeMap<ItemId, Vec<usize>> = BTreeMap::new();
    for (item, call) in calls.filter_map(|call| Some((file.item_at(call)?, call))) {
        by_item.entry(item).or_default().push(call);
    }
    by_item
        .into_iter()
        .filter(|(item, calls)| may_be_factory(file, *item) && may_be_returned(file, *item, calls))
        .map(|(item, _)| item)
        .collect()
}

/// The names of the `def`s that may destroy a broadcast that they are given.
pub fn destroyers(file: &File) -> impl Iterator<Item = &str> {
    let items: BTreeSet<_> = mentions(file.text(), "destroy").filter_map(|at| file.item_at(at)).collect();
    let takes_one = |item: &&Item| {
        item.kind == ItemKind::Def
            && file.slice(item.span.up_to(item.equals.unwrap_or(item.span.end))).contains("Broadcast")
    };
    items
        .into_iter()
        .map(|item| &file.items()[item])
        .filter(takes_one)
        .flat_map(|item| &item.names)
        .map(|&name| file.slice(name))
}

/// The signature of this `def` allows it to return a broadcast, or to lend one to a function.
pub fn may_be_factory(file: &File, item: ItemId) -> bool {
    let item = &file.items()[item];
    let Some(equals) = item.equals.filter(|_| item.kind == ItemKind::Def) else {
        return item.kind == ItemKind::Def && file.slice(item.span).contains("=>");
    };
    let signature = file.slice(item.span.up_to(equals));
    match item.colon {
        Some(colon) if item.names.len() == 1 && colon < equals => {
            file.text()[colon..equals].contains("Broadcast")
                || (signature.contains("Broadcast") && signature.contains("=>"))
        }
        _ => true,
    }
}

/// The result of one of the `calls`, in a `def` that declares no result type, may be what that `def` returns.
///
/// It cannot be if it is only an argument or a receiver, and so is the name that it is bound to.
fn may_be_returned(file: &File, item: ItemId, calls: &[usize]) -> bool {
    let item = &file.items()[item];
    let signature = file.slice(item.span.up_to(item.equals.unwrap_or(item.span.end)));
    let is_declared = item.colon.is_some_and(|colon| Some(colon) < item.equals)
        || (signature.contains("Broadcast") && signature.contains("=>"));
    if item.names.len() > 1 || is_declared || calls.len() > 32 {
        return true;
    }
    let text = file.slice(item.span);
    let all: Vec<_> =
        tokens(text).map(|token| (token.span.start + item.span.start, &text[token.span.range()])).collect();
    // For each open bracket, whether what stands in it can become the value around it.
    let (mut open, mut statement, mut names) = (vec![true], 0, Vec::new());
    for (index, &(at, word)) in all.iter().enumerate().skip(1) {
        let (before, after) = (all[index - 1].1, all.get(index + 1).map_or("", |next| next.1));
        let is_call = calls.contains(&at);
        let is_free = open.last() != Some(&false);
        match word {
            "(" => open.push(
                is_free && (!before.ends_with(|c: char| c.is_alphanumeric()) || PASSES_ON.contains(&before)),
            ),
            "[" | "{" => open.push(is_free),
            ")" | "]" | "}" => _ = open.pop(),
            "=" => statement = index,
            _ if (is_call || (names.contains(&word) && after != "." && after != "=")) && is_free => {
                let is_path =
                    |&(_, word): &(usize, &str)| word == "." || word.starts_with(char::is_alphabetic);
                let is_bound = statement > 1 && matches!(all[statement - 2].1, "val" | "var") && is_call;
                let path = &all[statement + 1..index];
                if !is_bound
                    || !path.iter().all(is_path)
                    || path.chunks(2).any(|pair| pair.len() < 2 || pair[1].1 != ".")
                {
                    return true;
                }
                names.push(all[statement - 1].1);
            }
            _ => {}
        }
    }
    false
}

/// The words whose bracketed argument can be part of their value.
pub(super) const PASSES_ON: [&str; 14] = [
    "Some",
    "Option",
    "Seq",
    "List",
    "Array",
    "Vector",
    "map",
    "return",
    "else",
    "yield",
    "try",
    "then",
    "locally",
    "synchronized",
];
