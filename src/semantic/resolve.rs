//! Looks a name up in the scopes around it, then in the imports, then in the packages.

use std::hash::Hash;
use std::sync::Arc;

use smallvec::SmallVec;

use super::definitions::{Member, Owner};
use super::extensions::Visible;
use super::hierarchy::{Overrides, Subclasses};
use super::locals::Locals;
use super::packages::Package;
use super::paths::LibraryPath;
use super::scopes::{Declared, declarations};
use super::{Query, SyntaxId};
use crate::index::{FileId, OpenFile, Project};
use crate::source::Span;
use crate::syntax::tree::Type;
use crate::syntax::{File, Import, ItemKind, Selector, TemplateKind, with_stack};

/// What a name means in an expression.
#[derive(Clone)]
pub enum Term<'p> {
    /// A value, or the overloads of a method. The first part is the class or object that it was found through.
    Members(Owner<'p>, Vec<Member<'p>>),
    Object(Owner<'p>),
    /// A class with no companion in the source, which can still be called: a case class, or any class in Scala 3.
    Constructor(Owner<'p>),
    Library(LibraryPath),
    /// Several definitions fit, or it is a member of a value.
    Unknown,
}

/// What a name means, as a term or as a type.
#[derive(Clone)]
pub(super) enum Meaning<'p> {
    Term(Term<'p>),
    Class(Owner<'p>),
    /// An alias or a type parameter, with the type that it stands for or is bounded by, and where that is written.
    Synonym(Owner<'p>, Option<&'p Type>),
}

const UNKNOWN: Meaning = Meaning::Term(Term::Unknown);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Namespace {
    Terms,
    Types,
}

/// A template, how many of its imports hold, and a name.
type NameInTemplate<'p> = (Owner<'p>, usize, SmallVec<[u8; 24]>, Namespace);

/// The names of one project. All threads share it.
pub struct Symbols<'p> {
    pub project: &'p Project,
    /// A text that stands in for one of the project's files, or beside them: an editor's, or one after a fix.
    pub(super) overlay: Option<&'p OpenFile>,
    pub(super) known: Known<'p>,
}

/// The answers so far.
#[derive(Default)]
pub(super) struct Known<'p> {
    pub ancestors: Query<Owner<'p>, Arc<[Owner<'p>]>>,
    pub subclasses: Query<Owner<'p>, Arc<Subclasses<'p>>>,
    pub overrides: Query<(Owner<'p>, String), Overrides<'p>>,
    /// By class and item.
    pub visible: Query<(Owner<'p>, Option<usize>), Arc<Visible<'p>>>,
    pub wrappers: Query<Owner<'p>, Arc<[Owner<'p>]>>,
    pub packages: Query<Box<str>, Option<Arc<Package<'p>>>>,
    declarations: Query<SyntaxId, Arc<[(Span, Declared<'p>)]>>,
    imported_paths: Query<SyntaxId, Term<'p>>,
    in_templates: Query<NameInTemplate<'p>, Meaning<'p>>,
    /// The packages of the project that each wildcard import may mean.
    imported_packages: Query<SyntaxId, Arc<[Arc<Package<'p>>]>>,
}

impl<'p> Symbols<'p> {
    pub fn new(project: &'p Project, overlay: Option<&'p OpenFile>) -> Self {
        Symbols { project, overlay, known: Known::default() }
    }

    /// The file with this id, or the text that stands in for it.
    pub fn open(&self, file: Option<FileId>) -> Option<&'p OpenFile> {
        self.overlay.filter(|it| it.id == file).or_else(|| self.project.open(file?))
    }

    /// The overlay stands in for this file.
    pub fn is_overlaid(&self, file: Option<FileId>) -> bool {
        self.overlay.is_some_and(|it| it.id == file)
    }

    /// The files of `candidates`, and the overlay, of which the index knows nothing.
    pub(super) fn open_all(&self, candidates: &[FileId]) -> impl Iterator<Item = &'p File> {
        let stored = candidates.iter().filter(|&&file| self.overlay.is_none_or(|it| it.id != Some(file)));
        stored.filter_map(|&file| self.project.open(file)).chain(self.overlay).map(|open| &open.file)
    }

    /// What `name` means at `offset` in the code of `owner`, unless [`super::Locals`] has it.
    pub fn resolve_term(&self, owner: Owner<'p>, offset: usize, name: &str) -> Term<'p> {
        as_term(self.lookup(owner, offset, name, Namespace::Terms))
    }

    /// The code of `owner` that has these `locals` imports from a value, whose members are not looked up.
    pub fn has_unresolved_import(&self, owner: Owner<'p>, locals: &Locals) -> bool {
        locals.has_import()
            || owner.enclosing().any(|outer| {
                let imports = outer.imports();
                let mut open =
                    imports.iter().filter(|(_, import)| !crate::model::imports_only_implicits(&import.path));
                open.any(|(end, import)| {
                    matches!(self.imported_path(outer, *end, import), Term::Members(..) | Term::Unknown)
                })
            })
    }

    /// What `term.name` means.
    pub fn select(&self, term: &Term<'p>, name: &str) -> Term<'p> {
        as_term(self.select_in(term, name, Namespace::Terms))
    }

    /// What the dotted name `path.name` means at `offset`.
    pub(super) fn lookup_path(
        &self,
        (owner, offset): (Owner<'p>, usize),
        path: &[String],
        name: &str,
        namespace: Namespace,
    ) -> Meaning<'p> {
        match path.split_last() {
            None => self.lookup(owner, offset, name, namespace),
            Some((last, before)) => {
                let prefix = with_stack(|| self.lookup_path((owner, offset), before, last, Namespace::Terms));
                self.select_in(&as_term(prefix), name, namespace)
            }
        }
    }

    pub(super) fn lookup(
        &self,
        owner: Owner<'p>,
        offset: usize,
        name: &str,
        namespace: Namespace,
    ) -> Meaning<'p> {
        if name == "_root_" {
            return Meaning::Term(Term::Library(LibraryPath::new("", Arc::default(), owner.file.id)));
        }
        let declarations = self.declarations_at(owner.file, offset);
        let in_scope = declarations.iter().rev().filter(|(scope, _)| scope.contains(Span::at(offset)));
        for &(scope, declared) in in_scope {
            let found = match (declared, namespace) {
                (Declared::Import(import), _) => self.through(owner, scope.start, import, name, namespace),
                (Declared::Type(own, ty), Namespace::Types) if own == name => {
                    Some(Meaning::Synonym(owner, ty))
                }
                (Declared::Class(own), Namespace::Types) if own == name => Some(UNKNOWN),
                _ => None,
            };
            if let Some(found) = found {
                return found;
            }
        }
        let imports = owner.imports().partition_point(|&(from, _)| from <= offset);
        let key = (owner, imports, SmallVec::from_slice(name.as_bytes()), namespace);
        let in_header = owner.file.templates()[owner.template].header.contains(Span::at(offset));
        if in_header {
            return self.lookup_in_templates(owner, offset, name, namespace);
        }
        self.known.in_templates.get(
            key,
            || UNKNOWN,
            || self.lookup_in_templates(owner, offset, name, namespace),
        )
    }

    /// The imports and types inside the member at `offset`. A question about a signature does not parse the body.
    pub(super) fn declarations_at(&self, file: &'p File, offset: usize) -> Arc<[(Span, Declared<'p>)]> {
        let Some(id) = file.item_at(offset).filter(|&id| file.items()[id].kind != ItemKind::Import) else {
            return Arc::default();
        };
        let in_signature = file.items()[id].equals.is_some_and(|equals| offset < equals);
        let statements = if in_signature { file.signatures(id) } else { file.statements(id) };
        let Some(first) = statements.first() else { return Arc::default() };
        self.known.declarations.get(SyntaxId::of(first), Arc::default, || declarations(statements).into())
    }

    fn lookup_in_templates(
        &self,
        from: Owner<'p>,
        offset: usize,
        name: &str,
        namespace: Namespace,
    ) -> Meaning<'p> {
        let packages = from.packages();
        let mut wildcards = Vec::new();
        // Most types are a library's, and to know that spares opening the ancestors of each enclosing class.
        let may_be_member = namespace == Namespace::Terms
            || !self.project.defining_template(name).is_empty()
            || self.overlay.is_some_and(|it| it.id.is_none() || !it.file.templates_named(name).is_empty());
        for owner in from.enclosing() {
            if let Some(parameter) = self.type_parameter(owner, name, namespace) {
                return parameter;
            }
            // A class's members are not in scope in its own header.
            let in_header = owner.file.templates()[owner.template].header.contains(Span::at(offset));
            let member = match owner.kind() {
                _ if in_header && namespace == Namespace::Types => None,
                _ if may_be_member && !in_header => self.member_meaning(owner, name, namespace),
                _ => own_meaning(owner, name, namespace),
            };
            if let Some(member) = member {
                return member;
            }
            let imports = owner.imports();
            let earlier = || imports.iter().rev().filter(|&&(from, _)| from <= offset);
            let is_wildcard = |import: &Import| matches!(import.selector, Selector::Wildcard { .. });
            let named = earlier().filter(|(_, import)| !is_wildcard(import));
            for (from, import) in named.chain(earlier().filter(|(_, import)| is_wildcard(import))) {
                if let Some(found) = self.through(owner, *from, import, name, namespace) {
                    return found;
                }
                if is_wildcard(import)
                    && let Term::Library(path) = self.imported_path(owner, *from, import)
                {
                    wildcards.push(path);
                }
            }
        }
        let in_package = packages
            .iter()
            .rev()
            .find_map(|it| self.in_package(&*self.package(it)?, name, namespace, from.file.id));
        in_package.unwrap_or_else(|| {
            let own = packages.iter().filter(|package| !package.is_empty()).map(|it| Arc::from(it.as_str()));
            let bases = own.chain(wildcards.into_iter().map(LibraryPath::into_written));
            Meaning::Term(Term::Library(LibraryPath::new(name, bases.collect(), from.file.id)))
        })
    }

    fn type_parameter(&self, owner: Owner<'p>, name: &str, namespace: Namespace) -> Option<Meaning<'p>> {
        let header = owner.file.slice(owner.file.templates()[owner.template].header);
        if namespace == Namespace::Terms || !header.contains('[') || !header.contains(name) {
            return None;
        }
        let parameter = owner.header().type_parameters.iter().find(|parameter| parameter.name == name)?;
        Some(Meaning::Synonym(owner, parameter.bound.as_ref()))
    }

    /// What `import`, which ends at `end`, takes its names from. It sees only the imports before it.
    pub(super) fn imported_path(&self, owner: Owner<'p>, end: usize, import: &Import) -> Term<'p> {
        self.known.imported_paths.get(
            SyntaxId::of(import),
            || Term::Unknown,
            || match import.path.split_last() {
                Some((last, before)) => {
                    as_term(self.lookup_path((owner, end - 1), before, last, Namespace::Terms))
                }
                None => Term::Library(LibraryPath::new("", Arc::default(), owner.file.id)),
            },
        )
    }

    /// What `import` makes of `name`. A wildcard on a library may have any name, and is taken to have none.
    fn through(
        &self,
        owner: Owner<'p>,
        end: usize,
        import: &Import,
        name: &str,
        namespace: Namespace,
    ) -> Option<Meaning<'p>> {
        match &import.selector {
            Selector::Name { original, local } if local == name => {
                Some(self.select_in(&self.imported_path(owner, end, import), original, namespace))
            }
            Selector::Wildcard { except } if !except.iter().any(|hidden| hidden == name) => {
                match self.imported_path(owner, end, import) {
                    Term::Library(path) => {
                        let find = || path.candidates().filter_map(|it| self.package(&it)).collect();
                        let packages =
                            self.known.imported_packages.get(SyntaxId::of(import), Arc::default, find);
                        packages
                            .iter()
                            .find_map(|package| self.in_package(package, name, namespace, owner.file.id))
                    }
                    term => self.defined_in(&term, name, namespace),
                }
            }
            _ => None,
        }
    }

    fn select_in(&self, term: &Term<'p>, name: &str, namespace: Namespace) -> Meaning<'p> {
        self.defined_in(term, name, namespace).unwrap_or_else(|| match term {
            Term::Library(path) => Meaning::Term(Term::Library(path.then(name))),
            _ => UNKNOWN,
        })
    }

    /// The project's definition of `name` in an object or a package.
    fn defined_in(&self, term: &Term<'p>, name: &str, namespace: Namespace) -> Option<Meaning<'p>> {
        match term {
            Term::Object(object) => self.member_meaning(*object, name, namespace),
            Term::Library(path) if !self.may_be_in_package(path.name(), name) => None,
            Term::Library(path) => path
                .candidates()
                .find_map(|package| self.in_package(&*self.package(&package)?, name, namespace, path.user)),
            _ => None,
        }
    }

    pub(super) fn member_meaning(
        &self,
        owner: Owner<'p>,
        name: &str,
        namespace: Namespace,
    ) -> Option<Meaning<'p>> {
        if owner.kind() == TemplateKind::Package {
            return own_meaning(owner, name, namespace);
        }
        let members = if namespace == Namespace::Terms { self.members(owner, name) } else { Vec::new() };
        if !members.is_empty() {
            return Some(Meaning::Term(Term::Members(owner, members)));
        }
        own_meaning(owner, name, namespace).or_else(|| {
            self.ancestors(owner).iter().find_map(|&ancestor| own_meaning(ancestor, name, namespace))
        })
    }
}

fn as_term(meaning: Meaning) -> Term {
    if let Meaning::Term(term) = meaning { term } else { Term::Unknown }
}

/// What `owner` itself defines under `name`.
fn own_meaning<'p>(owner: Owner<'p>, name: &str, namespace: Namespace) -> Option<Meaning<'p>> {
    let of_kind = |kind| owner.own_templates(name).find(|inner| inner.kind() == kind);
    let class = of_kind(TemplateKind::Class);
    if namespace == Namespace::Types {
        return class.map(Meaning::Class).or_else(|| Some(Meaning::Synonym(owner, owner.own_alias(name)?)));
    }
    let members = owner.own_members(name);
    let term = if members.is_empty() {
        of_kind(TemplateKind::Object).map(Term::Object).or(class.map(Term::Constructor))?
    } else {
        Term::Members(owner, members)
    };
    Some(Meaning::Term(term))
}
