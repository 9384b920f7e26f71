//! Which files may define each member of each package.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::digest::{Digest, Key, Relation};
use crate::source::FileId;

pub(super) type FileList = SmallVec<[FileId; 4]>;

/// The files with each [`Relation::DefinesInPackage`] and [`Relation::DefinesPackageObject`].
type Members = FxHashMap<(Relation, Key), FileList>;

#[derive(Default)]
pub(super) struct Packages {
    /// By the leading package clauses of the files.
    plain: FxHashMap<Box<str>, Members>,
    /// The same for the files that open further packages. Their members may be in any package below that one.
    opening: FxHashMap<Box<str>, Members>,
}

/// `a.b.c` gives `a.b` and `c`.
fn split_last(package: &str) -> (&str, &str) {
    package
        .bytes()
        .rposition(|byte| byte == b'.')
        .map_or(("", package), |at| (&package[..at], &package[at + 1..]))
}

impl Packages {
    pub fn of(digests: &[Digest]) -> Packages {
        let mut packages = Packages::default();
        for (index, digest) in digests.iter().enumerate() {
            let by_name = if digest.has_inner_package { &mut packages.opening } else { &mut packages.plain };
            let members = by_name.entry(digest.package.clone()).or_default();
            for &relation in &digest.relations {
                if matches!(relation.0, Relation::DefinesInPackage | Relation::DefinesPackageObject) {
                    members.entry(relation).or_default().push(FileId::new(index));
                }
            }
        }
        packages
    }

    /// The members of the files of `package`, and of those that may open it with braces.
    fn members(&self, package: &str) -> impl Iterator<Item = &Members> {
        let first = (!self.opening.is_empty()).then_some(package);
        let outwards = std::iter::successors(first, |inner| (!inner.is_empty()).then(|| split_last(inner).0));
        self.plain.get(package).into_iter().chain(outwards.filter_map(|outer| self.opening.get(outer)))
    }

    pub fn get(&self, package: &str) -> PackageFiles<'_> {
        let (outer, last) = split_last(package);
        let objects =
            self.members(outer).filter_map(|it| it.get(&(Relation::DefinesPackageObject, Key::of(last))));
        PackageFiles {
            objects: objects.flatten().copied().collect(),
            members: self.members(package).collect(),
        }
    }
}

/// The files that may put something into one package.
#[derive(Default)]
pub struct PackageFiles<'p> {
    /// Those that may have its package object.
    objects: FileList,
    members: SmallVec<[&'p Members; 2]>,
}

impl PackageFiles<'_> {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.members.is_empty()
    }

    /// The files that may define a function, a value or a template called `name` right in it, or its package object.
    pub fn defining(&self, name: &str) -> FileList {
        let (mut files, relation) = (self.objects.clone(), (Relation::DefinesInPackage, Key::of(name)));
        for found in self.members.iter().filter_map(|members| members.get(&relation)) {
            files.extend_from_slice(found);
        }
        files.sort_unstable();
        files.dedup();
        files
    }
}
