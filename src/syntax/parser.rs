//! Runs tree-sitter over one item of a file.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use super::layout::margin_before;
use super::lower::{lower, trimmed};
use super::nodes::{self, LANGUAGE};
use super::outline::Indentation;
use super::tidy::{Tidied, tidy};
use super::tree::{Broken, Expr, Kind};
use crate::source::Span;

/// Code nested deeper than this is not analysed.
pub const MAX_DEPTH: usize = 2000;
/// One level of Scala takes up to this many nodes: a call, its block and its lambda.
const NODES_PER_LEVEL: usize = 4;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE).expect("the grammar fits the library");
        parser
    });
}

/// The statements of `span` in `text`.
pub fn statements(text: &str, span: Span, indentation: Indentation) -> Vec<Expr> {
    let offset = with_indentation(text, span.start);
    lowered(&text[offset..span.end], offset, span, indentation)
}

/// The same for a member of an `enum`, whose cases the grammar knows only inside one.
pub fn enum_members(text: &str, span: Span, indentation: Indentation) -> Vec<Expr> {
    const HEADER: &str = "enum E{";
    let start = with_indentation(text, span.start);
    let wrapped = format!("{HEADER}{}}}", &text[start..span.end]);
    let members = start.checked_sub(HEADER.len()).map(|offset| lowered(&wrapped, offset, span, indentation));
    match members.and_then(|mut members| members.pop()) {
        Some(Expr { kind: Kind::Class(class), .. }) => class.body,
        _ => statements(text, span, indentation),
    }
}

/// The parser must see how far the first line is indented.
fn with_indentation(text: &str, start: usize) -> usize {
    let line = start - margin_before(text, start);
    if line == 0 || text[..line].ends_with('\n') { line } else { start }
}

/// `code` stands at `offset` in its file, and `span` is reported if it has no tree.
pub fn lowered(code: &str, offset: usize, span: Span, indentation: Indentation) -> Vec<Expr> {
    let broken = |why| vec![Expr { span, kind: Kind::Broken(why) }];
    let (tidied, tree) = tidied_tree(code, indentation);
    let Some(tree) = tree else { return broken(Broken::Syntax(Span::at(span.start))) };
    if tree.root_node().has_error() {
        let span_of =
            |node: Node| trimmed(&tidied.text, offset, Span::new(node.start_byte(), node.end_byte()));
        let kind = Kind::Broken(Broken::Syntax(span_of(first_error(tree.root_node()))));
        return vec![Expr { span: span_of(tree.root_node()), kind }];
    }
    match nodes::flatten(&tree, MAX_DEPTH * NODES_PER_LEVEL) {
        Some(entries) => lower(nodes::Node(&entries), &tidied, code, offset),
        None => broken(Broken::TooDeep),
    }
}

fn first_error(mut node: Node) -> Node {
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    node
}

fn tidied_tree(code: &str, indentation: Indentation) -> (Tidied, Option<Tree>) {
    let tidied = tidy(code, indentation);
    let tree = parse(&tidied.text);
    // It may be Scala 3 that shows no sign of it, or a lambda whose end the grammar finds only by indentation.
    if indentation != Indentation::Significant
        && tree.as_ref().is_none_or(|tree| tree.root_node().has_error())
    {
        return tidied_tree(code, Indentation::Significant);
    }
    (tidied, tree)
}

/// Recovery from errors can take time that grows with the square of the text, so it is given a ration of steps.
fn parse(text: &str) -> Option<Tree> {
    const STEPS_AFTER_AN_ERROR: usize = 500;
    let mut steps = 0;
    let mut progress = |state: &tree_sitter::ParseState| {
        steps += usize::from(state.has_error());
        if steps > STEPS_AFTER_AN_ERROR { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    let options = ParseOptions::new().progress_callback(&mut progress);
    PARSER.with_borrow_mut(|parser| {
        parser.reset();
        parser.parse_with_options(&mut read, None, Some(options))
    })
}
