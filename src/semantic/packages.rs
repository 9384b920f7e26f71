//! Finds the classes, objects, functions and values that the project puts into a package.

use std::rc::Rc;

use super::definitions::Owner;
use super::resolve::{Meaning, Namespace, Symbols, Term};
use crate::index::PackageFiles;
use crate::syntax::File;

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
        let templates = self.templates_with(package, name).into_iter();
        let mut found: Vec<_> = templates.filter_map(|it| self.member_meaning(it, name, namespace)).collect();
        // Two files define it where a project has variants of one source, and the build picks one.
        if found.len() > 1 { Some(Meaning::Term(Term::Unknown)) } else { found.pop() }
    }
}

/// The templates of `file` whose members are those of `package`.
fn templates_of<'p>(file: &'p File, package: &str) -> impl Iterator<Item = Owner<'p>> {
    let owners = file.package_templates().iter().map(move |&template| Owner { file, template });
    owners.filter(move |owner| owner.package() == package)
}
