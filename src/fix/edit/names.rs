//! Chooses the name of a new `val`, and whether the `val` can stand in its block.

use super::scope::local_name;
use super::{Unwritable, Writer};
use crate::fix::locate::{Body, Container};
use crate::semantic::{Owner, Term};
use crate::source::Span;
use crate::syntax::tree::{Expr, Kind};

/// Where a new `val` goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// Among the statements of the block.
    InBlock,
    /// In a block of its own, with the one statement that needs it.
    Enclosed,
}

/// `previous` and `weights` make `previousWeights`.
pub fn camel_case(first: &str, second: &str) -> String {
    let mut rest = second.chars().filter(char::is_ascii_alphanumeric);
    first.chars().chain(rest.next().map(|initial| initial.to_ascii_uppercase())).chain(rest).collect()
}

impl<'p> Writer<'_, 'p> {
    /// The first of `candidates` that a `val` before the statement at `index` can have.
    ///
    /// Each fix must be right alone and with any of the others, so a block gives out a name only once.
    pub(super) fn new_name(
        &self,
        body: &Body<'p>,
        index: usize,
        candidates: &[String],
    ) -> Result<(String, Placement), Unwritable> {
        let (statement, mentions) = (body.statements[index], self.mentions(body));
        let mut free = candidates.iter().filter(|name| !self.has_meaning(name, statement.span));
        // A class must not gain a member, and Scala forbids a forward reference past a `val`.
        if body.container != Container::Members && !mentions.is_crossed(index + 1) {
            let mut coined = self.coined.borrow_mut();
            let is_unused = |name: &&String| {
                mentions.of_name(name).is_none() && coined.insert((body.span(), (*name).clone()))
            };
            if let Some(name) = free.clone().find(is_unused) {
                return Ok((name.clone(), Placement::InBlock));
            }
        }
        if self.hides_locally(statement.span) {
            return Err(Unwritable::layout(statement.span));
        }
        let own = super::Mentions::of(self.file, &[statement]);
        let name = free.find(|name| own.of_name(name).is_none());
        let name = name.ok_or(Unwritable::new(statement.span, "every name for a new `val` is taken"))?;
        Ok((name.clone(), Placement::Enclosed))
    }

    /// At `at`, `locally` may be the project's own and not Scala's.
    pub(super) fn hides_locally(&self, at: Span) -> bool {
        self.has_meaning("locally", at) || self.symbols.defines_method("locally")
    }

    /// A member, an import or a parameter has this name. To shadow it could hide an implicit, and would confuse.
    fn has_meaning(&self, name: &str, at: Span) -> bool {
        let Some(id) = self.file.item_at(at.start) else { return true };
        let item = &self.file.items()[id];
        let here = Owner { file: self.file, template: item.owner };
        let has_declaration = |statement: &Expr| statement.find(|expr| declares(expr, name)).is_some();
        (self.file.slice(item.span).contains(name) && self.file.statements(id).iter().any(has_declaration))
            || self.file.imports().any(|clause| clause.contains(name))
            || !matches!(self.symbols.resolve_term(here, at.start, name), Term::Library(_))
    }
}

/// `expr` gives `name` a meaning. A plain `val` does not count, since [`super::Mentions`] has each use of one.
fn declares(expr: &Expr, name: &str) -> bool {
    match &expr.kind {
        Kind::Def(function) | Kind::Lambda(function) => {
            function.name == name || function.parameters.iter().any(|parameter| parameter.name() == name)
        }
        Kind::Let(binding) => binding.modifiers.implicit && binding.pattern.names().contains(&name),
        Kind::Class(class) => class.name == name,
        Kind::Import(imports) => imports.iter().any(|import| local_name(import) == Some(name)),
        _ => false,
    }
}
