//! A flat copy of tree-sitter's tree, made in one pass.
//!
//! Lowering asks for the children of a node many times. Tree-sitter finds them anew each time, past its hidden nodes.

use std::ops::Deref;
use std::sync::LazyLock;

use tree_sitter::{Language, Tree};

use crate::source::Span;

pub static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_scala::LANGUAGE.into());

/// The names of the grammar's kinds, by their ids.
static KINDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    (0..LANGUAGE.node_kind_count() as u16).map(|id| LANGUAGE.node_kind_for_id(id).unwrap_or("")).collect()
});

/// The names of its fields. No field has the id 0.
static FIELDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    (0..=LANGUAGE.field_count() as u16).map(|id| LANGUAGE.field_name_for_id(id).unwrap_or("")).collect()
});

pub struct Entry<'t> {
    pub original: tree_sitter::Node<'t>,
    pub kind: &'static str,
    pub parent_kind: &'static str,
    /// The field of its parent that it is in, which may be empty.
    pub field: &'static str,
    /// Where it is in the text that was parsed.
    pub bytes: Span,
    is_named: bool,
    /// How many entries it and its descendants have.
    size: usize,
}

/// The nodes of a tree without errors, each before its descendants. `None` if they are nested deeper than `max_depth`.
pub fn flatten(tree: &Tree, max_depth: usize) -> Option<Vec<Entry<'_>>> {
    let mut cursor = tree.walk();
    let mut entries = Vec::<Entry>::with_capacity(tree.root_node().descendant_count());
    let mut open = Vec::<usize>::new();
    while open.len() < max_depth {
        let original = cursor.node();
        entries.push(Entry {
            original,
            kind: KINDS[usize::from(original.kind_id())],
            parent_kind: open.last().map_or("", |&parent| entries[parent].kind),
            field: FIELDS[usize::from(cursor.field_id().map_or(0, u16::from))],
            bytes: Span::new(original.start_byte(), original.end_byte()),
            is_named: original.is_named(),
            size: 1,
        });
        if cursor.goto_first_child() {
            open.push(entries.len() - 1);
            continue;
        }
        while !cursor.goto_next_sibling() {
            let Some(parent) = open.pop() else { return Some(entries) };
            entries[parent].size = entries.len() - parent;
            cursor.goto_parent();
        }
    }
    None
}

/// The first of these entries, which its descendants follow.
#[derive(Clone, Copy)]
pub struct Node<'t>(pub &'t [Entry<'t>]);

impl<'t> Deref for Node<'t> {
    type Target = Entry<'t>;

    fn deref(&self) -> &Entry<'t> {
        &self.0[0]
    }
}

impl<'t> Node<'t> {
    /// All its children, keywords and punctuation among them.
    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        let mut rest = &self.0[1..self.size];
        std::iter::from_fn(move || rest.split_off(..rest.first()?.size).map(Node))
    }

    /// Its named children that are code.
    pub fn parts(self) -> impl Iterator<Item = Node<'t>> {
        let is_code = |kind| !matches!(kind, "end_marker" | "self_type" | "comment" | "block_comment");
        self.children().filter(move |child| child.is_named && is_code(child.kind))
    }

    /// Its named children in the field `name`.
    pub fn fields(self, name: &str) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(move |child| child.is_named && child.field == name)
    }

    pub fn field(self, name: &str) -> Option<Node<'t>> {
        self.fields(name).next()
    }

    /// Its first child of this kind, which may be a keyword.
    pub fn child(self, kind: &str) -> Option<Node<'t>> {
        self.children().find(|child| child.kind == kind)
    }

    pub fn has(self, kind: &str) -> bool {
        self.child(kind).is_some()
    }
}
