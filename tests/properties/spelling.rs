//! Names, comments and layout change no finding.

use std::collections::BTreeSet;
use std::ops::Range;

use tree_sitter::Node;

use super::generate::programs;
use crate::common::items;
use crate::support::batch::{Batch, Found, alone, number};
use crate::support::cases::single_files;
use crate::support::dice::Dice;
use crate::support::{assert_none, parse};

/// What replaces a part of a text.
type Edit = (Range<usize>, String);

/// Calls `visit` on every node outside strings, comments and XML literals, in the order of the text.
fn each_node(text: &str, mut visit: impl FnMut(Node)) {
    let tree = parse(text);
    let mut waiting = vec![tree.root_node()];
    while let Some(node) = waiting.pop() {
        visit(node);
        if !["string", "comment", "xml"].iter().any(|kind| node.kind().contains(kind)) {
            waiting.extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
        }
    }
}

/// Puts `insert(node)` after each token for which it gives something.
fn after_tokens(text: &str, mut insert: impl FnMut(Node) -> Option<String>) -> Vec<Edit> {
    let mut edits = Vec::new();
    each_node(text, |node| {
        if node.child_count() == 0 && !node.byte_range().is_empty() {
            edits.extend(insert(node).map(|it| (node.end_byte()..node.end_byte(), it)));
        }
    });
    edits
}

/// A text after sorted edits, and for each of its lines the old line that it is a part of.
fn edited(text: &str, edits: &[Edit]) -> (String, Vec<usize>) {
    let (mut new, mut origins, mut line, mut done) = (String::new(), vec![1], 1, 0);
    for (range, replacement) in edits.iter().chain([&(text.len()..text.len(), String::new())]) {
        for _ in text[done..range.start].matches('\n') {
            line += 1;
            origins.push(line);
        }
        origins.extend(replacement.matches('\n').map(|_| line));
        new.extend([&text[done..range.start], replacement]);
        done = range.end;
    }
    (new, origins)
}

/// Each finding's line, rule and labelled lines.
fn essence(found: &[Found], origin: impl Fn(usize) -> usize) -> Vec<(usize, &str, BTreeSet<usize>)> {
    let mut essence = Vec::new();
    for found in found {
        let labels =
            items(&found.json["labels"]).iter().map(|it| origin(number(&it["span"]["start"]["line"])));
        essence.push((origin(found.line), found.rule.as_str(), labels.collect()));
    }
    essence.sort();
    essence
}

#[track_caller]
fn assert_changes_nothing(texts: &[String], mut change: impl FnMut(&str) -> Vec<Edit>) {
    let changed: Vec<_> = texts.iter().map(|text| edited(text, &change(text))).collect();
    assert!(changed.iter().zip(texts).filter(|((new, _), old)| new != *old).count() * 2 > texts.len());
    let found = Batch::of(texts.iter().chain(changed.iter().map(|(text, _)| text)).map(alone)).check();
    let (before, after) = found.split_at(texts.len());
    let mut faults = Vec::new();
    for (((text, origins), before), after) in changed.iter().zip(before).zip(after) {
        let (was, is) = (essence(before, |line| line), essence(after, |line| origins[line - 1]));
        if was != is {
            faults.push(format!("before: {was:?}\nafter:  {is:?}\n{text}"));
        }
    }
    assert_none(&faults);
}

fn texts() -> Vec<String> {
    single_files().into_iter().chain(programs(60)).collect()
}

#[test]
fn renaming_changes_no_finding() {
    let mut dice = Dice::seeded();
    assert_changes_nothing(&texts(), |text| {
        let mut names = BTreeSet::new();
        each_node(text, |node| {
            let is_broadcast = |value: Node| {
                let function = value.child_by_field_name("function");
                function.is_some_and(|function| text[function.byte_range()].ends_with(".broadcast"))
            };
            if node.child_by_field_name("value").is_some_and(is_broadcast) {
                names.extend(node.child_by_field_name("pattern").map(|name| &text[name.byte_range()]));
            }
        });
        // A name after a dot may be some other thing's.
        names.retain(|name| !text.contains(&format!(".{name}")));
        let prefix = dice.pick(&["größe", "x_", "destroyed", "broadcastOf", "scOf"]);
        let (mut edits, mut start) = (Vec::new(), 0);
        for word in text.split(|it: char| !it.is_alphanumeric() && it != '_') {
            if names.contains(word) {
                edits.push((start..start, (*prefix).to_owned()));
            }
            start += word.len();
            start += text[start..].chars().next().map_or(0, char::len_utf8);
        }
        edits
    });
}

#[test]
fn comments_change_no_finding() {
    const AT_LINE_END: [&str; 3] =
        [" // b.destroy() } \"", " /* sc.broadcast(1) { /* ' */ ( */", " // 😀 def f = {"];
    let mut dice = Dice::seeded();
    assert_changes_nothing(&texts(), |text| {
        after_tokens(text, |token| match token.kind() {
            _ if !dice.one_in(3) => None,
            _ if text[token.end_byte()..].starts_with('\n') => Some(dice.pick(&AT_LINE_END).to_string()),
            "(" | "," | "=" | "{" | ")" => Some(" /* ) return */ ".to_owned()),
            _ => None,
        })
    });
}

#[test]
fn a_comment_before_the_code_of_a_line_is_no_indentation() {
    let mut dice = Dice::seeded();
    assert_changes_nothing(&texts(), |text| {
        let mut edits = Vec::new();
        each_node(text, |node| {
            let (start, is_token) = (node.start_byte(), node.child_count() == 0);
            let is_first = text[..start].trim_end_matches([' ', '\t']).ends_with('\n');
            if is_token && is_first && !node.byte_range().is_empty() && dice.one_in(3) {
                edits.push((
                    start..start,
                    dice.pick(&["/**/", "/* a */ ", "/* b */ /* cde */  "]).to_string(),
                ));
            }
        });
        edits
    });
}

#[test]
fn line_ends_and_tabs_change_no_finding() {
    let texts: Vec<_> = texts().iter().map(|text| text.replace('\r', "")).collect();
    assert_changes_nothing(&texts, |text| {
        let ends = text.match_indices('\n').map(|(at, _)| (at..at, "\r".to_owned()));
        let tabs = text.match_indices("  ").map(|(at, _)| (at..at + 2, "\t".to_owned()));
        let mut edits: Vec<_> = ends.chain(tabs).collect();
        edits.sort_by_key(|(range, _)| range.start);
        edits
    });
}

#[test]
fn wrapping_lines_changes_no_finding() {
    let mut dice = Dice::seeded();
    // Where blocks have no braces, layout is meaning. Tabs become blanks, so that the two do not mix.
    let texts: Vec<_> = texts()
        .iter()
        .filter(|text| text.trim_end().ends_with('}'))
        .map(|text| text.replace('\t', "  "))
        .collect();
    assert_changes_nothing(&texts, |text| {
        after_tokens(text, |token| {
            let (parent, rest) = (token.parent()?.kind(), &text[token.end_byte()..]);
            let may_break = match token.kind() {
                "(" | "," => parent == "arguments" || parent == "parameters",
                // In Scala 3, statements after a `;` would become a part of the value.
                "=" => parent == "val_definition" && !rest.lines().next()?.contains(';'),
                _ => rest.starts_with('.') && (parent == "field_expression" || parent == "arguments"),
            };
            let line = text.lines().nth(token.start_position().row)?;
            let margin = &line[..line.len() - line.trim_start().len()];
            // With the blank that follows it, what comes after `=` is indented by two.
            let deeper = if token.kind() == "=" { " " } else { "    " };
            (may_break && !rest.starts_with(['\r', '\n']) && dice.one_in(3))
                .then(|| format!("\n{margin}{deeper}"))
        })
    });
}
