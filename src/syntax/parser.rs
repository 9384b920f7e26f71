//! Runs tree-sitter and the queries over one item of a file.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, ParseOptions, Parser, Query, QueryCursor, StreamingIterator, Tree};

use super::lower::{Lowering, WholeFile};
use super::tidy::tidy;
use super::tree::{Broken, Expr, Kind, Role, Verb};
use crate::source::Span;

/// Code nested deeper than this is not analysed.
pub const MAX_DEPTH: usize = 2000;
/// One level of Scala takes up to this many nodes: a call, its block and its lambda.
const NODES_PER_LEVEL: usize = 4;

static QUERY: LazyLock<Query> = LazyLock::new(|| {
    let source = concat!(include_str!("../../queries/calls.scm"), include_str!("../../queries/bindings.scm"));
    Query::new(&tree_sitter_scala::LANGUAGE.into(), source).expect("the queries fit the grammar")
});

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_scala::LANGUAGE.into()).expect("the grammar fits the library");
        parser
    });
}

/// Compiles the queries now, so that the first parse need not wait for it.
pub fn warm_up() {
    LazyLock::force(&QUERY);
}

/// What the queries found, by the id of the node.
#[derive(Default)]
pub struct Found {
    /// By the method's name.
    pub roles: FxHashMap<usize, Role>,
    /// By the call.
    pub bindings: FxHashMap<usize, String>,
}

/// The statements of `span` in `text`.
pub fn statements(text: &str, span: Span, is_braceless: bool) -> Vec<Expr> {
    // The parser must see how far the first line is indented.
    let before = text[..span.start].trim_end_matches([' ', '\t']);
    let offset = if before.is_empty() || before.ends_with('\n') { before.len() } else { span.start };
    let item = &tidy(&text[offset..span.end], is_braceless);
    let broken = |why| vec![Expr { span, kind: Kind::Broken(why) }];
    let Some(tree) = parse(item) else { return broken(Broken::Syntax(Span::at(span.start))) };
    // It may be Scala 3 that shows no sign of it, or a lambda whose end the grammar finds only by indentation.
    if tree.root_node().has_error() && !is_braceless {
        return statements(text, span, true);
    }
    if is_too_deep(tree.root_node()) {
        return broken(Broken::TooDeep);
    }
    Lowering::new(item, offset, find(tree.root_node(), item)).top_level(tree.root_node())
}

/// The templates and items of all of `text`, unless some of it cannot be parsed.
pub fn whole_file(text: &str, is_braceless: bool) -> Option<WholeFile> {
    let tidied = &tidy(text, is_braceless);
    match parse(tidied).filter(|tree| !tree.root_node().has_error()) {
        Some(tree) if is_too_deep(tree.root_node()) => None,
        Some(tree) => {
            Some(Lowering::new(tidied, 0, find(tree.root_node(), tidied)).whole_file(tree.root_node()))
        }
        None if is_braceless => None,
        None => whole_file(text, true),
    }
}

/// Recovery from errors can take time that grows with the square of the text, so it is given a ration of steps.
fn parse(text: &str) -> Option<Tree> {
    const STEPS_AFTER_AN_ERROR: usize = 500;
    let mut steps = 0;
    let mut progress = |state: &tree_sitter::ParseState| {
        steps += usize::from(state.has_error());
        if steps > STEPS_AFTER_AN_ERROR { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    PARSER.with_borrow_mut(|parser| {
        parser.reset();
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser.parse_with_options(
            &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
            None,
            Some(options),
        )
    })
}

fn is_too_deep(root: Node) -> bool {
    let mut todo = vec![(root, MAX_DEPTH * NODES_PER_LEVEL)];
    while let Some((node, room)) = todo.pop() {
        if room == 0 {
            return true;
        }
        if node.descendant_count() > room {
            todo.extend(node.children(&mut node.walk()).map(|child| (child, room - 1)));
        }
    }
    false
}

fn find(root: Node, text: &str) -> Found {
    /// With more mentions than this, one pass over the whole tree is quicker than a descent to each.
    const FEW: usize = 24;
    let mut found = Found::default();
    let mentions =
        ["broadcast", "destroy", "unpersist"].into_iter().flat_map(|word| text.match_indices(word));
    let mut ranges: Vec<_> = mentions.map(|(at, word)| at..at + word.len()).take(FEW + 1).collect();
    if ranges.len() > FEW {
        ranges = Vec::from_iter(Some(0..text.len()));
    }
    let mut cursor = QueryCursor::new();
    for range in ranges {
        let mut matches = cursor.set_byte_range(range).matches(&QUERY, root, text.as_bytes());
        while let Some(matched) = matches.next() {
            for capture in matched.captures() {
                match QUERY.capture_names()[capture.index as usize] {
                    "method" => {
                        _ = found.roles.insert(capture.node.id(), role(&text[capture.node.byte_range()]))
                    }
                    _ => found.bindings.extend(binding(capture.node, text)),
                }
            }
        }
    }
    found
}

fn role(method: &str) -> Role {
    match method {
        "destroy" => Role::Release(Verb::Destroy),
        "unpersist" => Role::Release(Verb::Unpersist),
        _ => Role::Broadcast,
    }
}

/// The value of a `val`, a `var` or an assignment, and the name that it gets.
fn binding(node: Node, text: &str) -> Option<(usize, String)> {
    let either = |first, second| node.child_by_field_name(first).or_else(|| node.child_by_field_name(second));
    let target = either("pattern", "left")?;
    let name = Some(target.child_by_field_name("field").unwrap_or(target))
        .filter(|name| name.kind() == "identifier")?;
    Some((either("value", "right")?.id(), text[name.byte_range()].trim_matches('`').to_owned()))
}
