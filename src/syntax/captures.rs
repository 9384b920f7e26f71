//! Runs the queries, which alone say which methods make and release a broadcast.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;
use tree_sitter::{Query, QueryCursor, QueryMatch, StreamingIterator};

use super::nodes::{LANGUAGE, Node};
use super::tree::{Role, Verb};
use crate::source::Span;

const SOURCE: &str =
    concat!(include_str!("../../queries/calls.scm"), include_str!("../../queries/bindings.scm"));

static QUERY: LazyLock<Query> =
    LazyLock::new(|| Query::new(&LANGUAGE, SOURCE).expect("the queries fit the grammar"));

/// Finds the method names that the queries quote.
static METHODS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let code = SOURCE.lines().filter(|line| !line.starts_with(';'));
    let mut names: Vec<_> = code.flat_map(|line| line.split('"').skip(1).step_by(2)).collect();
    names.sort_unstable();
    names.dedup();
    AhoCorasick::new(names).expect("a few short names fit")
});

/// Compiles the queries now, so that the first parse need not wait for it.
pub fn warm_up() {
    LazyLock::force(&QUERY);
}

/// A call that makes or releases a broadcast.
#[derive(Clone, Copy)]
pub struct CapturedCall<'t> {
    pub role: Role,
    pub receiver: Option<Node<'t>>,
}

/// What the queries found in one tree.
#[derive(Default)]
pub struct Captures<'t> {
    /// By the id of the method's name.
    calls: FxHashMap<usize, CapturedCall<'t>>,
    /// By the id of the value. Only a value that mentions one of the methods is here.
    names: FxHashMap<usize, &'t str>,
}

impl<'t> Captures<'t> {
    pub fn of(root: Node<'t>, text: &'t str) -> Self {
        let mentions: Vec<_> =
            METHODS.find_iter(text).map(|found| Span::new(found.start(), found.end())).collect();
        let word = |node: tree_sitter::Node| text[node.byte_range()].trim_matches('`');
        let (mut captures, mut cursor) = (Captures::default(), QueryCursor::new());
        cursor.set_max_start_depth(Some(0));
        for node in candidates(root, text, &mentions) {
            let words = |node: tree_sitter::Node| std::iter::once(word(node).as_bytes());
            let mut matches = cursor.matches(&QUERY, node.original, words);
            while let Some(matched) = matches.next() {
                let receiver = capture(matched, "receiver");
                let receiver = node.children().find(|child| Some(child.original) == receiver);
                if let Some(method) = capture(matched, "acquire") {
                    captures.calls.insert(method.id(), CapturedCall { role: Role::Broadcast, receiver });
                } else if let Some(method) = capture(matched, "release") {
                    let verb = Verb::named(word(method)).expect("each release in the queries has a verb");
                    captures.calls.insert(method.id(), CapturedCall { role: Role::Release(verb), receiver });
                } else if let (Some(name), Some(value)) =
                    (capture(matched, "name"), capture(matched, "value"))
                    && first_in(Span::new(value.start_byte(), value.end_byte()), &mentions).is_some()
                {
                    captures.names.insert(value.id(), word(name));
                }
            }
        }
        captures
    }

    pub fn call(&self, method: Node) -> Option<CapturedCall<'t>> {
        self.calls.get(&method.original.id()).copied()
    }

    /// The name that `value` is bound to. It is given out once.
    pub fn take_name(&mut self, value: Node) -> Option<String> {
        self.names.remove(&value.original.id()).map(str::to_owned)
    }
}

/// The nodes at which a pattern may start: the parent of each mention, and whatever binds a call around it.
///
/// To try the query at these alone is many times quicker than to let it walk the tree.
fn candidates<'t>(root: Node<'t>, text: &str, mentions: &[Span]) -> Vec<Node<'t>> {
    let (mut found, mut todo) = (Vec::new(), vec![root]);
    while let Some(node) = todo.pop() {
        let mut is_candidate = false;
        for child in node.children() {
            let Some(mention) = first_in(child.bytes, mentions) else { continue };
            let is_method =
                text.get(child.bytes.range()).map(|word| word.trim_matches('`')) == text.get(mention.range());
            let is_bound_call = matches!(child.kind, "call_expression" | "infix_expression")
                && matches!(child.field, "value" | "right")
                && !matches!(node.kind, "field_expression" | "infix_expression");
            is_candidate |= is_method || is_bound_call;
            todo.push(child);
        }
        found.extend(is_candidate.then_some(node));
    }
    found
}

fn capture<'t>(matched: &QueryMatch<'_, 't>, name: &str) -> Option<tree_sitter::Node<'t>> {
    let is_named = |index: u32| QUERY.capture_names()[index as usize] == name;
    matched.captures().iter().find(|capture| is_named(capture.index)).map(|capture| capture.node)
}

fn first_in(node: Span, mentions: &[Span]) -> Option<Span> {
    let next = mentions.partition_point(|mention| mention.start < node.start);
    mentions.get(next).copied().filter(|mention| mention.end <= node.end)
}
