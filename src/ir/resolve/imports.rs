//! The names that an import takes from a value, as `import sc._` and `import helpers.moved` do.
//!
//! [`crate::semantic`] resolves those from objects and packages. These need the value's type.

use super::{CallSite, Resolver};
use crate::ir::scopes::{Binding, FunctionId};
use crate::ir::{Place, Step, Ty, Var};
use crate::model::guesses::{self, Setting};
use crate::model::{self, Family};
use crate::semantic::Owner;
use crate::syntax::tree::{Expr, Kind};
use crate::syntax::{Import, Selector};

/// The imports of the classes and the file around the code of `owner`.
fn outer_imports(owner: Owner<'_>) -> impl Iterator<Item = &Import> {
    owner.enclosing().flat_map(Owner::imports).map(|(_, import)| import)
}

/// The value that a name is imported from.
pub struct Imported<'p> {
    /// The member's own name, which the import may have changed.
    pub name: &'p str,
    /// Where the value is, unless it is outside the function.
    pub place: Option<Place<'p>>,
    pub ty: Ty<'p>,
    /// The import stands in the function, so it hides the members of the classes around.
    pub is_local: bool,
}

/// How surely an import gives a name.
#[derive(PartialEq)]
enum Gives {
    No,
    /// It is a wildcard on a value whose class is not known.
    Perhaps,
    Yes,
}

/// The name of the member that `import` gives as `name`.
fn original<'i>(import: &'i Import, name: &'i str) -> &'i str {
    match &import.selector {
        Selector::Name { original, local } if local == name => original,
        _ => name,
    }
}

impl<'p> Resolver<'_, 'p> {
    /// The value that the name of `site` is surely imported from.
    pub(super) fn imported(self, site: CallSite<'p>) -> Option<Imported<'p>> {
        let gives =
            |import: &Import, ty: &Ty<'p>| self.gives(import, ty, site.name, site.arity()) == Gives::Yes;
        let local = self.scopes.imports.iter().rev().find_map(|&(statement, import)| {
            let (place, ty) = self.imported_value(statement, import)?;
            let name = original(import, site.name);
            gives(import, &ty).then_some(Imported { name, place: Some(place), ty, is_local: true })
        });
        // Outside the function, only a context's or a session's members can matter.
        let families = [Family::Context, Family::Session];
        let may_matter =
            families.iter().any(|&family| model::method(family, site.name, site.arity()).is_some());
        if local.is_some() || !may_matter {
            return local;
        }
        outer_imports(self.owner).find_map(|import| {
            let ty = self.along(self.type_of_field(import.path.first()?), &import.path);
            let is_renamed = original(import, site.name) != site.name;
            (families.contains(&ty.family()) && gives(import, &ty) && !is_renamed).then_some(Imported {
                name: site.name,
                place: None,
                ty,
                is_local: false,
            })
        })
    }

    /// The local object that `name` is imported from.
    pub fn importing_object(self, name: &str) -> Option<FunctionId> {
        self.scopes.imports.iter().rev().find_map(|&(statement, import)| {
            let Binding::Function(id) = self.scopes.get(statement, import.path.first()?)? else {
                return None;
            };
            let Kind::Class(object) = &self.scopes.function(id).expr.kind else { return None };
            let is_defined = || object.body.iter().any(|member| member.defined_names().contains(&name));
            match self.gives(import, &Ty::Unknown, name, 0) {
                Gives::Yes => Some(id),
                Gives::Perhaps if is_defined() => Some(id),
                _ => None,
            }
        })
    }

    /// The local variables whose imported members may include `name`.
    pub fn importers(self, name: &str) -> Vec<Var> {
        let may_give = |&(statement, import): &(&'p Expr, &'p Import)| {
            let (place, ty) = self.imported_value(statement, import)?;
            (place.var != Var::THIS && self.gives(import, &ty, name, 0) != Gives::No).then_some(place.var)
        };
        self.scopes.imports.iter().filter_map(may_give).collect()
    }

    fn imported_value(self, statement: &'p Expr, import: &'p Import) -> Option<(Place<'p>, Ty<'p>)> {
        let root = import.path.first()?;
        let (place, ty) = match self.scopes.get(statement, root) {
            Some(Binding::Var(var)) => (Place::from(var), self.variables[var].ty.clone()),
            Some(Binding::Function(_)) => return None,
            None => (Place::from(Var::THIS).then(Step::Field(root)), self.type_of_field(root)),
        };
        let ty = self.along(ty, &import.path);
        if place.var == Var::THIS && ty == Ty::Unknown {
            return None;
        }
        Some((import.path[1..].iter().fold(place, |place, name| place.then(Step::Field(name))), ty))
    }

    fn type_of_field(self, name: &str) -> Ty<'p> {
        self.own_members(name).first().map(|&member| self.callees.type_of(member)).unwrap_or_default()
    }

    /// The type of the value at the end of `path`, whose first name is of type `root`.
    fn along(self, root: Ty<'p>, path: &[String]) -> Ty<'p> {
        let by_name = |name: &str| guesses::family_by_name(name).map(Ty::of).unwrap_or_default();
        path[1..].iter().fold(root.or(by_name(&path[0])), |ty, name| {
            let selected = match ty {
                Ty::Class(class) => {
                    self.symbols().members(class, name).first().map(|&it| self.callees.type_of(it))
                }
                ty => model::method(ty.family(), name, 0).map(|row| Ty::of(row.result)),
            };
            // After a dot, `spark` is more often the package than a session.
            let guessed = Some(by_name(name)).filter(|guessed| guessed.family() == Family::Context);
            selected.or(guessed).unwrap_or_default()
        })
    }

    fn gives(self, import: &Import, ty: &Ty<'p>, name: &str, arguments: usize) -> Gives {
        let surely = |gives| if gives { Gives::Yes } else { Gives::No };
        match (&import.selector, ty) {
            (Selector::Name { local, .. }, _) => surely(local == name),
            (Selector::Wildcard { except }, _) if except.iter().any(|hidden| hidden == name) => Gives::No,
            (_, Ty::Class(class)) => surely(!self.symbols().members(*class, name).is_empty()),
            (_, Ty::Unknown | Ty::Foreign) => Gives::Perhaps,
            (_, ty) => surely(model::method(ty.family(), name, arguments).is_some()),
        }
    }

    /// Which library the imports and the package show this code to be written for.
    pub fn setting(self) -> Setting {
        let local = self.scopes.imports.iter().map(|&(_, import)| import);
        let spelt = |import: &Import| match &import.selector {
            Selector::Name { original, .. } => format!("{}.{original}", import.path.join(".")),
            Selector::Wildcard { .. } => import.path.join("."),
        };
        let mut paths: Vec<_> = outer_imports(self.owner).chain(local).map(spelt).collect();
        paths.push(self.owner.package().to_owned());
        paths.extend(self.symbols().ancestor_names(self.owner).into_iter().map(str::to_owned));
        guesses::setting(paths.iter().map(String::as_str))
    }
}
