//! A flat copy of tree-sitter's tree, made in one pass.
//!
//! Lowering asks for the children of a node many times. Tree-sitter finds them anew each time, past its hidden nodes.

use std::ops::Range;
use std::sync::LazyLock;

use tree_sitter::{Language, Tree};

/// The names of the grammar's kinds and fields, by their ids. No field has the id 0.
struct Names {
    kinds: Vec<&'static str>,
    fields: Vec<&'static str>,
}

pub static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_scala::LANGUAGE.into());

static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let kinds = (0..LANGUAGE.node_kind_count() as u16).map(|id| LANGUAGE.node_kind_for_id(id));
    let fields = (0..=LANGUAGE.field_count() as u16).map(|id| LANGUAGE.field_name_for_id(id));
    Names {
        kinds: kinds.map(Option::unwrap_or_default).collect(),
        fields: fields.map(Option::unwrap_or_default).collect(),
    }
});

struct Entry<'t> {
    original: tree_sitter::Node<'t>,
    kind: u16,
    field: u16,
    is_named: bool,
    bytes: Range<u32>,
    /// The root is its own.
    parent: u32,
    /// The index past its last descendant.
    end: u32,
}

/// The nodes of a tree without errors. Each comes before its descendants.
pub struct Nodes<'t> {
    entries: Vec<Entry<'t>>,
    /// How many nodes the longest way down has.
    pub depth: usize,
}

impl<'t> Nodes<'t> {
    pub fn of(tree: &'t Tree) -> Self {
        let mut cursor = tree.walk();
        let mut entries = Vec::with_capacity(tree.root_node().descendant_count());
        let (mut open, mut depth) = (Vec::new(), 0);
        loop {
            let original = cursor.node();
            let (kind, field) = (original.kind_id(), cursor.field_id().map_or(0, u16::from));
            let (bytes, is_named) =
                (original.start_byte() as u32..original.end_byte() as u32, original.is_named());
            let parent = open.last().map_or(0, |&parent| parent as u32);
            open.push(entries.len());
            entries.push(Entry { original, kind, field, is_named, bytes, parent, end: 0 });
            depth = depth.max(open.len());
            if cursor.goto_first_child() {
                continue;
            }
            while let Some(done) = open.pop() {
                entries[done].end = entries.len() as u32;
                if cursor.goto_next_sibling() {
                    break;
                } else if !cursor.goto_parent() {
                    return Nodes { entries, depth };
                }
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node { entries: &self.entries, index: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    entries: &'t [Entry<'t>],
    index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t> Node<'t> {
    fn entry(&self) -> &'t Entry<'t> {
        &self.entries[self.index]
    }

    pub fn original(&self) -> tree_sitter::Node<'t> {
        self.entry().original
    }

    pub fn kind(&self) -> &'static str {
        NAMES.kinds[usize::from(self.entry().kind)]
    }

    /// The field of its parent that it is in, which may be empty.
    pub fn field(&self) -> &'static str {
        NAMES.fields[usize::from(self.entry().field)]
    }

    pub fn is_named(&self) -> bool {
        self.entry().is_named
    }

    pub fn byte_range(&self) -> Range<usize> {
        self.start_byte()..self.end_byte()
    }

    pub fn start_byte(&self) -> usize {
        self.entry().bytes.start as usize
    }

    pub fn end_byte(&self) -> usize {
        self.entry().bytes.end as usize
    }

    pub fn parent(&self) -> Option<Node<'t>> {
        (self.index > 0).then_some(Node { index: self.entry().parent as usize, ..*self })
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        let at = move |index: usize| (index < self.entry().end as usize).then_some(Node { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.entry().end as usize))
    }
}
