//! Finds the methods that the project's implicit classes and extensions add to other types, at one place in the code.

use std::sync::Arc;

use super::definitions::{Definition, Owner};
use super::packages::Package;
use super::resolve::{Symbols, Term};
use super::scopes::Declared;
use super::types::TypeKind;
use crate::source::Span;
use crate::syntax::tree::{Expr, Function, Kind, Type};

/// The classes, objects and packages whose members some code may see without a dot.
#[derive(Default)]
pub(super) struct Visible<'p> {
    scopes: Vec<Owner<'p>>,
    packages: Vec<Arc<Package<'p>>>,
}

impl<'p> Symbols<'p> {
    /// An implicit class or an extension that is in scope at `offset` has a method called `name`.
    ///
    /// ```scala
    /// implicit class RuleOps(rows: DataFrame) { def filter(rule: Rule): DataFrame = … }
    /// orders.filter(positive) // Spark's own `filter` takes no `Rule`, so Scala calls this one.
    /// ```
    pub fn has_extension(&self, user: Owner<'p>, offset: usize, name: &str) -> bool {
        let local = self.declarations_at(user.file, offset);
        let defines_it = |&(scope, declared): &(Span, Declared)| {
            matches!(declared, Declared::Extension(own) if own == name) && scope.contains(Span::at(offset))
        };
        if local.iter().any(defines_it) {
            return true;
        }
        let visible = self
            .known
            .visible
            .get((user, user.file.item_at(offset)), Arc::default, || Arc::new(self.visible_at(user, offset)));
        let mut of_packages = visible.packages.iter().flat_map(|package| self.templates_with(package, name));
        visible.scopes.iter().any(|&scope| self.extends_with(scope, name))
            || of_packages.any(|scope| self.extends_with(scope, name))
    }

    /// The code of `scope`, or of a class that it extends, adds a method called `name` to some type.
    pub fn extends_with(&self, scope: Owner<'p>, name: &str) -> bool {
        self.members(scope, name).iter().any(|member| member.signature().is_some_and(|it| it.extension))
            || self.ancestors(scope).iter().any(|&ancestor| {
                self.wrappers(ancestor).iter().any(|&wrapper| !self.members(wrapper, name).is_empty())
            })
    }

    /// An import anywhere in the member at `offset` counts for all of it.
    fn visible_at(&self, user: Owner<'p>, offset: usize) -> Visible<'p> {
        let mut imported = Vec::new();
        for outer in user.enclosing() {
            imported.extend(outer.imports().iter().map(|(end, it)| self.imported_path(outer, *end, it)));
        }
        for &(scope, declared) in self.declarations_at(user.file, offset).iter() {
            if let Declared::Import(import) = declared {
                imported.push(self.imported_path(user, scope.start, import));
            }
        }
        let (mut scopes, mut packages) = (Vec::from_iter(user.enclosing()), user.packages().to_vec());
        for term in imported {
            match term {
                Term::Object(object) => scopes.push(object),
                Term::Library(path) => packages.extend(path.candidates()),
                Term::Members(_, values) => scopes.extend(values.iter().filter_map(|value| {
                    let initial = match value.definition {
                        Definition::Let(binding) => binding.value.as_ref(),
                        _ => None,
                    };
                    self.class_of(value.owner, value.declared_type(), initial)
                })),
                Term::Constructor(_) | Term::Unknown => {}
            }
        }
        let may_extend = |it: &Owner| it.file.says("implicit") || it.file.says("extension");
        scopes.retain(|&scope| self.ancestors(scope).iter().any(may_extend));
        Visible { scopes, packages: packages.iter().filter_map(|package| self.package(package)).collect() }
    }

    /// The implicit classes of `scope`, and the classes that its implicit methods convert to.
    fn wrappers(&self, scope: Owner<'p>) -> Arc<[Owner<'p>]> {
        self.known.wrappers.get(scope, Arc::default, || {
            // The word only spares parsing the signatures of a scope that has no implicit.
            if !scope.file.says("implicit") {
                return Arc::default();
            }
            let all = (0..scope.file.templates().len()).map(|template| Owner { template, ..scope });
            let classes = all.filter(|inner| inner.outer() == Some(scope) && inner.is_implicit_class());
            let converts = |it: &Function| it.modifiers.implicit && !it.parameters.is_empty();
            let conversions = scope.methods().filter(|method| method.signature().is_some_and(converts));
            let targets = conversions.filter_map(|method| {
                let body = method.function().and_then(|function| function.body.as_ref());
                self.class_of(scope, method.declared_type(), body)
            });
            classes.chain(targets).collect()
        })
    }

    /// The project's class that a definition is declared to have, or that its `value` constructs.
    fn class_of(
        &self,
        owner: Owner<'p>,
        declared: Option<&'p Type>,
        value: Option<&'p Expr>,
    ) -> Option<Owner<'p>> {
        let written = match (declared, value.map(|it| &it.peeled().kind)) {
            (Some(declared), _) => declared,
            (None, Some(Kind::New(class))) => class.parents.first()?,
            (None, Some(Kind::Call(call))) => return self.class(owner, &call.name),
            _ => return None,
        };
        if let TypeKind::Class(class) = self.resolve_type(owner, written).kind { Some(class) } else { None }
    }
}
