//! Keys for tables about the code. They borrow nothing, so the tables can be shared between threads.

use super::{Definition, Member, Owner};
use crate::source::FileId;

/// A node of a tree: an expression, a parameter or a case. A tree never moves once it is parsed, so the id is the
/// node's address, and the parser need not number anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SyntaxId(usize);

impl SyntaxId {
    pub fn of<T>(node: &T) -> Self {
        SyntaxId(std::ptr::from_ref(node).addr())
    }
}

/// A class or a member, by its file and its offset there. A method has the same id with and without its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefId {
    file: Option<FileId>,
    offset: usize,
}

impl Owner<'_> {
    pub fn id(self) -> DefId {
        self.id_at(self.file.templates()[self.template].name.start)
    }

    /// The id of the code that starts at `offset` of its file.
    pub fn id_at(self, offset: usize) -> DefId {
        DefId { file: self.file.id, offset }
    }
}

impl Member<'_> {
    /// A parameter, or a `val` with no value, has no code of its own, and so has the id of its class.
    pub fn id(self) -> DefId {
        match self.definition {
            Definition::Def(_, signature) => self.owner.id_at(signature.span.start),
            Definition::Let(binding) => {
                binding.value.as_ref().map_or(self.owner.id(), |it| self.owner.id_at(it.span.start))
            }
            Definition::Parameter(_) => self.owner.id(),
        }
    }
}
