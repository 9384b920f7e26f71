//! Finds classes and their members by name. An ambiguous name is unknown.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::index::{FileId, Library, mentions};
use crate::syntax::tree::{Class, Expr, Function, Kind, Let, Parameter};
use crate::syntax::{File, ItemId, TemplateId, TemplateKind};

/// A name that more files than this may define counts as ambiguous, and none of them is opened.
const MAX_CANDIDATES: usize = 8;
const MAX_ANCESTORS: usize = 24;

/// A class, an object or a file, as the place where code stands.
#[derive(Clone, Copy)]
pub struct Owner<'p> {
    pub file: &'p File,
    pub template: TemplateId,
}

impl PartialEq for Owner<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.file, other.file) && self.template == other.template
    }
}

impl Eq for Owner<'_> {}

impl Hash for Owner<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.file), self.template).hash(state);
    }
}

impl<'p> Owner<'p> {
    pub fn name(self) -> &'p str {
        self.file.template_name(self.template)
    }

    pub fn kind(self) -> TemplateKind {
        self.file.templates()[self.template].kind
    }

    pub fn header(self) -> &'p Class {
        self.file.header(self.template)
    }

    pub fn items(self) -> &'p [ItemId] {
        &self.file.templates()[self.template].items
    }

    fn enclosing(self) -> impl Iterator<Item = Owner<'p>> {
        self.file.enclosing(self.template).map(move |template| Owner { template, ..self })
    }

    /// What it defines under `name`, without what it inherits.
    fn own_members(self, name: &str) -> Vec<Member<'p>> {
        let items = self.file.items_defining(name).iter();
        let mut members = Vec::new();
        for &item in items.filter(|&&item| self.file.items()[item].owner == self.template) {
            members.extend(self.file.signatures(item).iter().filter_map(|statement| {
                let definition = match &statement.kind {
                    Kind::Def(function) if function.name == name => Definition::Def(item, function),
                    Kind::Let(binding) if binding.pattern.names().contains(&name) => Definition::Let(binding),
                    _ => return None,
                };
                Some(Member { owner: self, definition })
            }));
        }
        let header = self.file.slice(self.file.templates()[self.template].header);
        if members.is_empty() && mentions(header, name).next().is_some() {
            let parameter = self.header().parameters.iter().find(|parameter| parameter.name() == name);
            members.extend(
                parameter
                    .map(|parameter| Member { owner: self, definition: Definition::Parameter(parameter) }),
            );
        }
        members
    }
}

#[derive(Clone, Copy)]
pub struct Member<'p> {
    pub owner: Owner<'p>,
    pub definition: Definition<'p>,
}

#[derive(Clone, Copy)]
pub enum Definition<'p> {
    /// Its signature; [`Member::function`] has the body too.
    Def(ItemId, &'p Function),
    Let(&'p Let),
    Parameter(&'p Parameter),
}

impl<'p> Member<'p> {
    pub fn signature(self) -> Option<&'p Function> {
        if let Definition::Def(_, signature) = self.definition { Some(signature) } else { None }
    }

    /// The text of a `def`.
    pub fn text(self) -> &'p str {
        let Definition::Def(item, _) = self.definition else { return "" };
        self.owner.file.slice(self.owner.file.items()[item].span)
    }

    /// The field in which an implicit class keeps the value that its method is called on.
    pub fn wrapped_receiver(self) -> Option<&'p str> {
        let header = self.owner.file.slice(self.owner.file.templates()[self.owner.template].header);
        let class = Some(self.owner).filter(|_| header.contains("implicit")).map(Owner::header)?;
        class.parameters.first().filter(|_| class.modifiers.implicit).map(Parameter::name)
    }

    /// The whole function, if it has a body that parses.
    pub fn function(self) -> Option<&'p Function> {
        let Definition::Def(item, signature) = self.definition else { return None };
        self.owner.file.statements(item).iter().find_map(|statement: &Expr| match &statement.kind {
            Kind::Def(function) if function.span.start == signature.span.start && function.body.is_some() => {
                Some(&**function)
            }
            _ => None,
        })
    }
}

type TemplateQuery<'p> = (*const File, &'p str, bool);

/// The project as seen from the file being checked, whose text replaces the stored one.
pub struct Symbols<'p> {
    library: &'p dyn Library,
    own: &'p File,
    own_id: Option<FileId>,
    templates: RefCell<FxHashMap<TemplateQuery<'p>, Option<Owner<'p>>>>,
    ancestors: RefCell<FxHashMap<Owner<'p>, Rc<[Owner<'p>]>>>,
}

impl<'p> Symbols<'p> {
    pub fn new(library: &'p dyn Library, own: &'p File, own_id: Option<FileId>) -> Self {
        Symbols { library, own, own_id, templates: RefCell::default(), ancestors: RefCell::default() }
    }

    /// The file being checked, and those of `candidates` unless there are too many.
    fn open(&self, mut candidates: Vec<FileId>) -> Option<Vec<&'p File>> {
        candidates.retain(|&file| Some(file) != self.own_id);
        let others = || candidates.iter().filter_map(|&file| self.library.file(file));
        (candidates.len() <= MAX_CANDIDATES).then(|| others().chain([self.own]).collect())
    }

    pub fn class(&self, from: Owner<'p>, name: &'p str) -> Option<Owner<'p>> {
        self.template(from.file, name, true)
    }

    pub fn object(&self, from: Owner<'p>, name: &'p str) -> Option<Owner<'p>> {
        self.template(from.file, name, false)
    }

    fn template(&self, from: &'p File, name: &'p str, is_class: bool) -> Option<Owner<'p>> {
        let within = |file: &'p File| {
            let all = file.templates_named(name).iter().map(move |&template| Owner { file, template });
            all.filter(move |owner| (owner.kind() == TemplateKind::Class) == is_class)
        };
        *self.templates.borrow_mut().entry((from, name, is_class)).or_insert_with(|| {
            if within(from).next().is_some() {
                return only(within(from));
            }
            let found: Vec<_> =
                self.open(self.library.defining_template(name))?.into_iter().flat_map(within).collect();
            let named: Vec<_> =
                from.imports().filter(|import| mentions(import, name).next().is_some()).collect();
            let imported = |imports: &[&str], owner: &Owner| {
                let package = package(owner.file);
                imports.iter().any(|import| import.contains(package.rsplit('.').next().unwrap_or_default()))
            };
            if !named.is_empty() {
                return only(found.iter().copied().filter(|owner| imported(&named, owner)));
            }
            let here = package(from);
            only(found.iter().copied())
                .or_else(|| only(found.iter().copied().filter(|o| package(o.file) == here)))
        })
    }

    /// `owner` and its ancestors in the project, nearest first.
    pub fn ancestors(&self, owner: Owner<'p>) -> Rc<[Owner<'p>]> {
        if let Some(known) = self.ancestors.borrow().get(&owner) {
            return Rc::clone(known);
        }
        let (mut ancestors, mut next) = (vec![owner], 0);
        while let Some(&child) = ancestors.get(next).filter(|_| ancestors.len() < MAX_ANCESTORS) {
            for parent in parent_names(child).filter_map(|name| self.class(child, name)) {
                ancestors.extend((!ancestors.contains(&parent)).then_some(parent));
            }
            next += 1;
        }
        Rc::clone(self.ancestors.borrow_mut().entry(owner).or_insert(ancestors.into()))
    }

    /// The names of `owner` and of all that it extends, in the project or not.
    pub fn ancestor_names(&self, owner: Owner<'p>) -> Vec<&'p str> {
        self.ancestors(owner)
            .iter()
            .flat_map(|&ancestor| parent_names(ancestor))
            .chain([owner.name()])
            .collect()
    }

    /// The overloads of `name` in `owner`, its own or inherited.
    pub fn members(&self, owner: Owner<'p>, name: &str) -> Vec<Member<'p>> {
        let own = owner.own_members(name);
        if !own.is_empty() {
            return own;
        }
        let ancestors = self.ancestors(owner);
        ancestors[1..]
            .iter()
            .map(|ancestor| ancestor.own_members(name))
            .find(|found| !found.is_empty())
            .unwrap_or(own)
    }

    /// What a bare `name` means in the classes around `from`.
    pub fn enclosing_members(&self, from: Owner<'p>, name: &str) -> Vec<Member<'p>> {
        from.enclosing()
            .map(|owner| self.members(owner, name))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// The functions called `name` that the file of `from` imports, or has in its package.
    pub fn imported(&self, from: Owner<'p>, name: &str) -> Vec<Member<'p>> {
        let text = from.file.text();
        let imports_from = |object: &str| {
            mentions(text, object).any(|at| {
                let rest = text[at + object.len()..].strip_prefix('.').unwrap_or_default();
                rest.starts_with(['_', '*', '{']) || rest.starts_with(name)
            })
        };
        let is_visible = |owner: Owner<'p>| match owner.kind() {
            TemplateKind::Class => false,
            TemplateKind::Object => imports_from(owner.name()),
            TemplateKind::Package | TemplateKind::PackageObject => {
                let package = package(owner.file);
                let innermost =
                    if owner.name().is_empty() { package.rsplit('.').next() } else { Some(owner.name()) };
                self::package(from.file).starts_with(&package) || innermost.is_some_and(imports_from)
            }
        };
        self.functions(self.library.defining_function(name), name, is_visible)
    }

    /// The methods called `name`, for a receiver whose class is not known. The name must be all but unique.
    pub fn implementations(&self, name: &str, test: impl Fn(Owner<'p>) -> bool) -> Vec<Member<'p>> {
        let files = self.library.defining_function(name);
        if files.iter().filter(|&&file| Some(file) != self.own_id).count() > 2 {
            Vec::new()
        } else {
            self.functions(files, name, test)
        }
    }

    /// The functions called `name`, if just one of the classes that pass `test` implements any.
    fn functions(&self, files: Vec<FileId>, name: &str, test: impl Fn(Owner<'p>) -> bool) -> Vec<Member<'p>> {
        let files = self.open(files).unwrap_or_default();
        let mut owners: Vec<Owner<'p>> = Vec::new();
        for file in files {
            for item in file.items_defining(name).iter().map(|&item| &file.items()[item]) {
                let owner = Owner { file, template: item.owner };
                let has_body = item.equals.is_some() || file.slice(item.span).ends_with('}');
                if has_body && owners.last() != Some(&owner) && test(owner) {
                    owners.push(owner);
                }
            }
        }
        let mut members = only(owners.into_iter()).map(|owner| owner.own_members(name)).unwrap_or_default();
        members.retain(|member| member.signature().is_some());
        members
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn parent_names<'p>(owner: Owner<'p>) -> impl Iterator<Item = &'p str> {
    let header = owner.file.slice(owner.file.templates()[owner.template].header);
    let parents = if header.contains("extends") { &owner.header().parents[..] } else { &[] };
    parents.iter().map(|parent| parent.name.as_str()).chain(owner.file.self_types(owner.template))
}

fn package(file: &File) -> String {
    let clauses = file.imports().map_while(|import| import.strip_prefix("package "));
    clauses.map(|clause| clause.trim().trim_end_matches(';')).collect::<Vec<_>>().join(".")
}
