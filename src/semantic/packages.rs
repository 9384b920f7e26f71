//! Finds the classes, objects, functions and values that the project puts into a package.

use std::cmp::Reverse;
use std::sync::Arc;

use smallvec::SmallVec;

use super::definitions::{Member, Owner};
use super::resolve::{Meaning, Namespace, Symbols};
use crate::index::{FileId, PackageFiles};
use crate::syntax::{File, TemplateKind};

/// A package that the project may put something into.
pub(super) struct Package<'p> {
    name: Box<str>,
    files: PackageFiles<'p>,
}

impl<'p> Symbols<'p> {
    /// If not, no package whose last name is `last` has `name`. Most names are a library's, and this spares spelling
    /// out each package that they might be in.
    pub(super) fn may_be_in_package(&self, last: &str, name: &str) -> bool {
        let opens_it = |file: &File| {
            file.package_templates()
                .iter()
                .any(|&template| Owner { file, template }.package().ends_with(last))
        };
        self.project.may_have_member(last, name) || self.overlay.is_some_and(|it| opens_it(&it.file))
    }

    /// The package with this full name, if the project may put anything into it.
    pub(super) fn package(&self, name: &str) -> Option<Arc<Package<'p>>> {
        self.known.packages.get(
            name.into(),
            || None,
            || {
                let files = self.project.package(name);
                let is_overlaid =
                    self.overlay.is_some_and(|it| templates_of(&it.file, name).next().is_some());
                (is_overlaid || !files.is_empty()).then(|| Arc::new(Package { name: name.into(), files }))
            },
        )
    }

    /// The templates of `package` that may have a member called `name`. Its package object is always among them.
    pub(super) fn templates_with(&self, package: &Package<'p>, name: &str) -> Vec<Owner<'p>> {
        self.open_all(&package.files.defining(name))
            .flat_map(|file| templates_of(file, &package.name))
            .collect()
    }

    /// A class, object, function or value of `package`, or a member of its package object, as the file `user` sees it.
    ///
    /// Several files define it where modules share a name, or where the build picks one variant of a source, as in
    /// `scala-2.12` and `scala-2.13`. The nearest wins.
    pub(super) fn in_package(
        &self,
        package: &Package<'p>,
        name: &str,
        namespace: Namespace,
        user: Option<FileId>,
    ) -> Option<Meaning<'p>> {
        let mut files: SmallVec<[_; 4]> = package.files.defining(name).into_iter().map(Some).collect();
        files.extend(self.overlay.map(|it| it.id));
        files.sort_by_key(|&file| Reverse((file == user, self.nearness(user, file))));
        let mut templates = files
            .into_iter()
            .filter_map(|file| self.open(file))
            .flat_map(|it| templates_of(&it.file, &package.name));
        templates.find_map(|it| self.member_meaning(it, name, namespace))
    }

    /// Whether `user` can see `file`, which only a test does of a test, and how near their paths are.
    fn nearness(&self, user: Option<FileId>, file: Option<FileId>) -> (bool, usize) {
        let (Some(user), Some(file), files) = (user, file, &self.project.files) else { return (true, 0) };
        (files.is_test(user) || !files.is_test(file), files.shared_folders(user, file))
    }

    /// The definitions in other files that have the qualified name of `member`, which is called `name`, and are as near
    /// to the file `user`.
    pub fn variants(&self, member: Member<'p>, name: &str, user: Option<FileId>) -> Vec<Member<'p>> {
        let owner = member.owner;
        let Some(package) = self.package(owner.package()).filter(|_| owner.file.id != user) else {
            return Vec::new();
        };
        let outermost = classes_around(owner).last().map_or(name, |(name, _)| name);
        let is_rival = |&file: &Option<FileId>| {
            file != owner.file.id && self.nearness(user, file) == self.nearness(user, owner.file.id)
        };
        let rivals = package.files.defining(outermost).into_iter().map(Some).filter(is_rival);
        let files = rivals.filter_map(|it| self.open(it)).map(|it| &it.file);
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
