//! The templates of a file and the items in them: what is known of it before anything is parsed.
//!
//! Every token belongs to an item, a header or a self type, or opens or closes a template's body.

use smallvec::SmallVec;

use crate::source::Span;

/// Classes nested deeper than this stay inside an item.
pub const MAX_NESTING: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateKind {
    /// The file itself, or a package.
    Package,
    Class,
    Object,
    PackageObject,
}

/// A body of definitions.
#[derive(Debug)]
pub struct Template {
    pub kind: TemplateKind,
    pub name: Span,
    /// From its modifiers to its body.
    pub header: Span,
    /// From its modifiers to the end of its body.
    pub span: Span,
    /// `self: Other =>`
    pub self_type: Span,
    pub parent: Option<usize>,
    pub items: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ItemKind {
    Def,
    Value,
    /// An import, an export, a package clause or a type alias. It holds no code that runs.
    Import,
    #[default]
    Statement,
}

#[derive(Debug, Default)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
    pub owner: usize,
    /// The names of the methods and values that it may define.
    pub names: SmallVec<[Span; 1]>,
    /// The first `=` outside its brackets: in a `def`, the end of the signature.
    pub equals: Option<usize>,
    /// The first `:` outside its brackets: in a `def`, the start of the result type.
    pub colon: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// The file itself comes first.
    pub templates: Vec<Template>,
    pub items: Vec<Item>,
    pub indentation: Indentation,
}

/// What is known of the meaning of indentation. Each case overrules those above it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Indentation {
    /// It is guessed from the code whether it means anything.
    #[default]
    Unknown,
    /// The definitions of some class stand at three or more depths, which nobody who relies on indentation writes. So
    /// only Scala 3's own syntax shows that it means anything.
    Ragged,
    /// It means what it does in Scala 3. An outline says so if some class is opened by a colon.
    Significant,
}
