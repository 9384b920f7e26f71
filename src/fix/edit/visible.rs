//! Says whether the name of a type means the same in two places.

use super::Writer;
use super::names::local_name;
use crate::model::{self, trusted};
use crate::semantic::Owner;
use crate::source::Span;
use crate::syntax::tree::Kind;
use crate::syntax::{Import, ItemKind, Selector, imports, words};

/// Types that every file can name without an import.
const EVERYWHERE: &str = "Int Long Double Float Boolean Byte Short Char String Any \
    Array Seq IndexedSeq List Vector Set Map Option";

fn is_everywhere(name: &str) -> bool {
    EVERYWHERE.split_whitespace().any(|known| known == name)
}

fn may_supply(import: &Import, name: &str) -> bool {
    let Selector::Wildcard { except } = &import.selector else { return local_name(import) == Some(name) };
    let from = import.path.last().map_or("", String::as_str);
    // Outside its collections, `Vector` is the only namesake of these that Spark has.
    let is_spared = model::is_sparks_package(&import.path.join("."))
        && !trusted::has_collections(from)
        && is_everywhere(name)
        && name != "Vector";
    !is_spared && except.iter().all(|hidden| hidden != name) && trusted::may_be_imported_from(from, name)
}

impl<'p> Writer<'_, 'p> {
    /// The type that `owner` has written at `span` is the same when it is written at `at`.
    pub(super) fn means_the_same(&self, owner: Owner<'p>, span: Span, at: Span) -> bool {
        let Some(here) = self.owner_at(at.start) else { return false };
        let (theirs, ours) = (self.imports_in_scope(owner, span), self.imports_in_scope(here, at));
        let is_same = |name: &'p str| {
            let [theirs, ours] = [&theirs, &ours]
                .map(|all| all.iter().filter(|it| may_supply(&it.1, name)).collect::<Vec<_>>());
            if owner == here {
                return theirs == ours;
            }
            let is_defined = |place: Owner| !place.file.items_defining(name).is_empty();
            let class = self.symbols.class(owner, name);
            class == self.symbols.class(here, name)
                && match (&theirs[..], &ours[..]) {
                    ([], []) if class.is_some() => true,
                    _ if class.is_none() && (is_defined(owner) || is_defined(here)) => false,
                    ([], []) => is_everywhere(name),
                    ([(_, one)], [(_, other)]) => one == other && local_name(one).is_some(),
                    ([(_, only)], []) | ([], [(_, only)]) => class.is_some() && local_name(only).is_some(),
                    _ => false,
                }
        };
        let text = owner.file.slice(span);
        let mut names = words(text).map(|word| &text[word.range()]);
        names.all(|name| is_same(name) && !self.is_declared_in_item(name, at))
    }

    /// The imports that hold at `at` in the code of `owner`, each with the offset of its clause.
    fn imports_in_scope(&self, owner: Owner<'p>, at: Span) -> Vec<(usize, Import)> {
        let mut found = Vec::new();
        let items = owner.enclosing().flat_map(|outer| outer.items()).map(|&item| &owner.file.items()[item]);
        for clause in items.filter(|item| item.kind == ItemKind::Import && item.span.end <= at.start) {
            found
                .extend(imports(owner.file.slice(clause.span)).into_iter().map(|it| (clause.span.start, it)));
        }
        let scopes = if std::ptr::eq(owner.file, self.file) { self.code.scopes(at) } else { Vec::new() };
        for scope in scopes {
            scope.each_child(&mut |statement| {
                if let Kind::Import(imports) = &statement.kind
                    && statement.span.end <= at.start
                {
                    found.extend(imports.iter().map(|it| (statement.span.start, it.clone())));
                }
            });
        }
        found
    }
}
