//! Finds the classes, objects, functions and values that the project puts into a package.

use std::cmp::Reverse;
use std::rc::Rc;

use super::definitions::{Member, Owner};
use super::resolve::{Meaning, Namespace, Symbols};
use crate::index::{FileId, PackageFiles};
use crate::syntax::{File, TemplateKind};

/// A package that the project may put something into.
pub(super) struct Package<'p> {
    name: Box<str>,
    files: PackageFiles<'p>,
    /// The file being checked is in it.
    is_own: bool,
}

impl<'p> Symbols<'p> {
    /// If not, no package whose last name is `last` has `name`. Most names are a library's, and this spares spelling
    /// out each package that they might be in.
    pub(super) fn may_be_in_package(&self, last: &str, name: &str) -> bool {
        let is_own =
            |template: &usize| Owner { file: self.own, template: *template }.package().ends_with(last);
        self.library.may_have_member(last, name) || self.own.package_templates().iter().any(is_own)
    }

    /// The package with this full name, if the project may put anything into it.
    pub(super) fn package(&self, name: &str) -> Option<Rc<Package<'p>>> {
        if let Some(known) = self.packages.borrow().get(name) {
            return known.clone();
        }
        let (files, is_own) = (self.library.package(name), templates_of(self.own, name).next().is_some());
        let package =
            (is_own || !files.is_empty()).then(|| Rc::new(Package { name: name.into(), files, is_own }));
        self.packages.borrow_mut().insert(name.into(), package.clone());
        package
    }

    /// The templates of `package` that may have a member called `name`. Its package object is always among them.
    pub(super) fn templates_with(&self, package: &Package<'p>, name: &str) -> Vec<Owner<'p>> {
        let others = package.files.defining(name).into_iter().filter(|&file| Some(file) != self.own_id);
        let files =
            others.filter_map(|file| self.library.file(file)).chain(package.is_own.then_some(self.own));
        files.flat_map(|file| templates_of(file, &package.name)).collect()
    }

    /// A class, object, function or value of `package`, or a member of its package object.
    pub(super) fn in_package(
        &self,
        package: &Package<'p>,
        name: &str,
        namespace: Namespace,
    ) -> Option<Meaning<'p>> {
        let meaning =
            |file| templates_of(file, &package.name).find_map(|it| self.member_meaning(it, name, namespace));
        self.nearest_first(package, name).find_map(meaning)
    }

    /// The files that may define `name` in `package`. Several do where modules share a name, or where the build picks
    /// one variant of a source, as in `scala-2.12` and `scala-2.13`.
    fn nearest_first(&self, package: &Package<'p>, name: &str) -> impl Iterator<Item = &'p File> {
        let mut others = package.files.defining(name);
        others.retain(|file| Some(*file) != self.own_id);
        others.sort_by_key(|&file| Reverse(self.nearness(Some(file))));
        let library = self.library;
        package
            .is_own
            .then_some(self.own)
            .into_iter()
            .chain(others.into_iter().filter_map(|file| library.file(file)))
    }

    /// Whether the file being checked can see `file`, which only a test does of a test, and how near their paths are.
    fn nearness(&self, file: Option<FileId>) -> (bool, usize) {
        let Some((own, file)) = self.own_id.zip(file) else { return (true, 0) };
        (self.library.is_test(own) || !self.library.is_test(file), self.library.shared_folders(own, file))
    }

    /// The definitions in other files that have the qualified name of `member`, which is called `name`, and are as near.
    pub fn variants(&self, member: Member<'p>, name: &str) -> Vec<Member<'p>> {
        let owner = member.owner;
        let Some(package) = self.package(owner.package()).filter(|_| !std::ptr::eq(owner.file, self.own))
        else {
            return Vec::new();
        };
        let outermost = classes_around(owner).last().map_or(name, |(name, _)| name);
        let is_rival = |file: &FileId| {
            Some(*file) != owner.file.id && self.nearness(Some(*file)) == self.nearness(owner.file.id)
        };
        let files = package
            .files
            .defining(outermost)
            .into_iter()
            .filter(is_rival)
            .filter_map(|it| self.library.file(it));
        let owners =
            files.flat_map(|file| (0..file.templates().len()).map(move |template| Owner { file, template }));
        let is_same = |other: &Owner<'p>| {
            classes_around(*other).eq(classes_around(owner)) && other.package() == owner.package()
        };
        owners.filter(is_same).flat_map(|other| other.own_members(name)).collect()
    }
}

/// The name and the kind of `owner` and of the classes and objects around it.
fn classes_around(owner: Owner<'_>) -> impl Iterator<Item = (&str, TemplateKind)> {
    let named = owner.enclosing().map(|it| (it.name(), it.kind()));
    named.filter(|(_, kind)| !matches!(kind, TemplateKind::Package | TemplateKind::PackageObject))
}

/// The templates of `file` whose members are those of `package`.
fn templates_of<'p>(file: &'p File, package: &str) -> impl Iterator<Item = Owner<'p>> {
    let owners = file.package_templates().iter().map(move |&template| Owner { file, template });
    owners.filter(move |owner| owner.package() == package)
}
