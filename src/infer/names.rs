//! What a name or a call starts from: a local, an imported value, a definition or a receiver.

use super::exprs::Walk;
use super::{CallSite, Head, Inference, Resolution, Resolved, Ty, Typed};
use crate::model::control::APPLY;
use crate::model::guesses::{self, Setting};
use crate::model::{self, Family};
use crate::semantic::{Declaration, LocalId, Owner, SyntaxId, Term};
use crate::syntax::tree::{Expr, Kind};
use crate::syntax::{Import, Selector};

/// A dotted name that is longer than this is a chain of selections on a value.
const MAX_SEGMENTS: usize = 12;

/// How surely an import gives a name.
#[derive(PartialEq)]
enum Gives {
    No,
    /// It is a wildcard on a value whose class is not known.
    Perhaps,
    Yes,
}

/// The imports of the classes and the file around the code of `owner`.
fn outer_imports(owner: Owner<'_>) -> impl Iterator<Item = &Import> {
    owner.enclosing().flat_map(Owner::imports).map(|(_, import)| import)
}

/// `qualifier.name`, which the project does not define, is a library's object or one of its members.
fn is_static(qualifier: &str, name: &str) -> bool {
    guesses::names_object(qualifier.rsplit('.').next().unwrap_or_default())
        || name.starts_with(char::is_uppercase)
}

impl<'p> Walk<'_, 'p> {
    /// Resolves a call, a selection or a bare name, and returns its type.
    pub fn call(&mut self, site: CallSite<'p>) -> Ty<'p> {
        let mut importers = Vec::new();
        let (head, call) = match (site.receiver(), self.typed.locals.resolve(site.expr, site.name)) {
            (Some(Expr { kind: Kind::Super, .. }), _) => (Head::Super, self.of_super(site)),
            (Some(receiver), _) => match self.selected(receiver, site.name, MAX_SEGMENTS) {
                Some(Term::Library(path)) if !is_static(path.qualifier(), site.name) => {
                    self.on_receiver(receiver, site)
                }
                Some(Term::Unknown) | None => self.on_receiver(receiver, site),
                Some(term) => self.of_term(&term, site),
            },
            (None, Some(local)) if self.is_code(local) => (Head::Local, self.of_local(local, site)),
            (None, Some(local)) if site.lists().is_empty() => return self.typed.local_type(local),
            (None, Some(local)) => (Head::Local, self.method(self.typed.local_type(local), site.applied())),
            (None, None) => {
                let term = self.symbols.resolve_term(self.owner, site.expr.span.start, site.name);
                importers = self.importers(site);
                match self.imported(site, matches!(term, Term::Library(_) | Term::Unknown)) {
                    Some((head, ty, name)) => (head, self.method(ty, CallSite { name, ..site })),
                    None => self.of_term(&term, site),
                }
            }
        };
        let applied = (call.gives_a_value() && !site.lists().is_empty())
            .then(|| Box::new(self.method(call.result.clone(), site.applied())));
        self.record(site.expr, Resolved { head, call, applied, importers: importers.into() })
    }

    pub fn record(&mut self, expr: &'p Expr, resolved: Resolved<'p>) -> Ty<'p> {
        let ty = resolved.last().result.clone();
        self.typed.call_at.insert(SyntaxId::of(expr), self.typed.calls.len());
        self.typed.calls.push((expr, resolved));
        ty
    }

    fn on_receiver(&mut self, receiver: &'p Expr, site: CallSite<'p>) -> (Head<'p>, Resolution<'p>) {
        let ty = self.expr(receiver);
        (Head::Receiver(receiver), self.method(ty, site))
    }

    /// The local is a function or a class, and no variable.
    fn is_code(&self, local: LocalId) -> bool {
        let local = self.typed.locals.get(local);
        local.code().is_some()
            || matches!(local.declaration, Declaration::Statement(Expr { kind: Kind::Class(_), .. }))
    }

    /// What `prefix.name` means, if `prefix` is a path to an object or a package.
    fn selected(&self, prefix: &'p Expr, name: &str, segments: usize) -> Option<Term<'p>> {
        let term = match &prefix.kind {
            Kind::Name(first) if self.typed.locals.resolve(prefix, first).is_none() => {
                self.symbols.resolve_term(self.owner, prefix.span.start, first)
            }
            Kind::Call(call) if call.lists.is_empty() && call.types.is_empty() && segments > 0 => {
                self.selected(call.receiver.as_ref()?, &call.name, segments - 1)?
            }
            _ => return None,
        };
        matches!(term, Term::Object(_) | Term::Library(_)).then(|| self.symbols.select(&term, name))
    }

    /// The value that the name of `site` is surely imported from, its type, and the member's own name. [`crate::semantic`]
    /// resolves the imports from objects and packages, and has found no definition if the name `is_open`.
    ///
    /// ```scala
    /// import sc.{broadcast => share}
    /// ```
    fn imported(&self, site: CallSite<'p>, is_open: bool) -> Option<(Head<'p>, Ty<'p>, &'p str)> {
        let local =
            self.imports.iter().rev().map(|&(statement, import)| (self.root_of(statement, import), import));
        // Outside the function, only a context's or a session's members can matter.
        let may_matter = [Family::Context, Family::Session]
            .iter()
            .any(|&it| model::method(it, site.name, site.arity()).is_some());
        let outer =
            outer_imports(self.owner).take_while(|_| is_open && may_matter).map(|import| (None, import));
        local.chain(outer).find_map(|(root, import)| {
            let ty = self.imported_type(root, import)?;
            let name = match &import.selector {
                Selector::Name { original, .. } => original,
                Selector::Wildcard { .. } => site.name,
            };
            (self.gives(root, import, &ty, site) == Gives::Yes).then_some((
                Head::Imported(root, &import.path),
                ty,
                name,
            ))
        })
    }

    fn root_of(&self, statement: &'p Expr, import: &'p Import) -> Option<LocalId> {
        self.typed.locals.resolve(statement, import.path.first()?)
    }

    /// The locals whose imported members may include the name of `site`.
    fn importers(&self, site: CallSite<'p>) -> Vec<LocalId> {
        let may_give = |&(statement, import): &(&'p Expr, &'p Import)| {
            let root = Some(self.root_of(statement, import)?);
            root.filter(|_| {
                self.imported_type(root, import)
                    .is_some_and(|ty| self.gives(root, import, &ty, site) != Gives::No)
            })
        };
        self.imports.iter().filter_map(may_give).collect()
    }

    /// The type of the value at the end of the import's path, unless that seems to be a package.
    fn imported_type(&self, root: Option<LocalId>, import: &Import) -> Option<Ty<'p>> {
        let (first, rest) = import.path.split_first()?;
        let by_name = |name: &str| guesses::family_by_name(name).map(Ty::of).unwrap_or_default().guessed();
        let field = || {
            self.symbols.enclosing_members(self.owner, first).first().map(|&it| self.inference.type_of(it))
        };
        let start = root.map(|local| self.typed.local_type(local)).or_else(field).unwrap_or_default();
        let ty = rest.iter().fold(start.or(by_name(first)), |ty, name| {
            let selected = match ty.class() {
                Some(class) => {
                    self.symbols.members(class, name).first().map(|&it| self.inference.type_of(it))
                }
                None => model::method(ty.family(), name, 0).map(|row| Ty::of(row.result)),
            };
            // After a dot, `spark` is more often the package than a session.
            let guessed = Some(by_name(name)).filter(|guessed| guessed.family() == Family::Context);
            selected.map(|it| it.resting_on(ty.basis)).or(guessed).unwrap_or_default()
        });
        (root.is_some() || !ty.is_unknown()).then_some(ty)
    }

    fn gives(&self, root: Option<LocalId>, import: &Import, ty: &Ty<'p>, site: CallSite<'p>) -> Gives {
        let surely = |gives| if gives { Gives::Yes } else { Gives::No };
        match (&import.selector, ty.class(), root.map(|it| self.typed.locals.get(it).declaration)) {
            (Selector::Name { local, .. }, ..) => surely(local == site.name),
            (Selector::Wildcard { except }, ..) if except.iter().any(|hidden| hidden == site.name) => {
                Gives::No
            }
            (_, Some(class), _) => surely(!self.symbols.members(class, site.name).is_empty()),
            (.., Some(Declaration::Statement(Expr { kind: Kind::Class(object), .. }))) => {
                surely(object.body.iter().any(|member| member.defined_names().contains(&site.name)))
            }
            _ if ty.is_unknown() || ty.is_library() => Gives::Perhaps,
            _ => surely(site.name != APPLY && model::method(ty.family(), site.name, site.arity()).is_some()),
        }
    }
}

impl<'p> Inference<'p> {
    /// Which library the imports and the package show this code to be written for.
    pub(super) fn setting(&self, typed: &Typed<'p>) -> Setting {
        let spelt = |import: &Import| match &import.selector {
            Selector::Name { original, .. } => format!("{}.{original}", import.path.join(".")),
            Selector::Wildcard { .. } => import.path.join("."),
        };
        let mut paths: Vec<_> =
            outer_imports(typed.owner).chain(typed.imports.iter().copied()).map(spelt).collect();
        paths.push(typed.owner.package().to_owned());
        paths.extend(self.symbols.ancestor_names(typed.owner).into_iter().map(str::to_owned));
        guesses::setting(paths.iter().map(String::as_str))
    }
}
