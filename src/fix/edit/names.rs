//! Chooses the name of a new `val`, and whether the `val` can stand in its block.

use rustc_hash::FxHashSet;

use super::{Unwritable, Writer};
use crate::fix::locate::{Body, Container};
use crate::semantic::Owner;
use crate::source::Span;
use crate::syntax::Selector;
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
    pub(super) fn owner_at(&self, offset: usize) -> Option<Owner<'p>> {
        Some(Owner { file: self.file, template: self.file.items()[self.file.item_at(offset)?].owner })
    }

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
    pub(super) fn has_meaning(&self, name: &str, at: Span) -> bool {
        let is_member = |here| {
            !self.symbols.enclosing_members(here, name).is_empty()
                || !self.symbols.imported(here, name).is_empty()
        };
        let is_imported =
            |clause| crate::syntax::imports(clause).iter().any(|it| local_name(it) == Some(name));
        self.is_declared_in_item(name, at)
            || self.owner_at(at.start).is_some_and(is_member)
            || self.file.imports().filter(|clause| clause.contains(name)).any(is_imported)
    }

    /// The member around `at` has a parameter, an implicit, an import or a type of this name, in any scope.
    pub(super) fn is_declared_in_item(&self, name: &str, at: Span) -> bool {
        let Some(item) = self.file.item_at(at.start) else { return false };
        let mut known = self.declared.borrow_mut();
        known.entry(item).or_insert_with(|| declared_names(self.file.statements(item))).contains(name)
    }
}

pub fn local_name(import: &crate::syntax::Import) -> Option<&str> {
    match &import.selector {
        Selector::Name { local, .. } => Some(local),
        Selector::Wildcard { .. } => None,
    }
}

fn declared_names(statements: &[Expr]) -> FxHashSet<&str> {
    let mut names = FxHashSet::default();
    for statement in statements {
        statement.walk(&mut |expr| {
            match &expr.kind {
                Kind::Def(function) | Kind::Lambda(function) => {
                    names.insert(function.name.as_str());
                    names.extend(function.parameters.iter().map(|parameter| parameter.name()));
                    names.extend(function.type_parameters.iter().map(|parameter| parameter.name.as_str()));
                }
                Kind::Let(binding) if binding.modifiers.implicit => names.extend(binding.pattern.names()),
                Kind::Class(class) => names.extend([class.name.as_str()]),
                Kind::TypeAlias(name, _) => names.extend([name.as_str()]),
                Kind::Import(imports) => names.extend(imports.iter().filter_map(local_name)),
                _ => {}
            }
            true
        });
    }
    names
}
