//! The files of the project, each outlined when a question first leads to it.
//!
//! A list of files that it gives is sorted, and may have too many but never too few.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::digest::{Digest, Key, Relation};
use super::open::OpenFile;
use super::packages::{FileList, PackageFiles, Packages};
use super::postings::Postings;
use crate::source::FileId;
use crate::syntax::Dialect;

/// Every Scala file under one project root. The analysis reaches other files through this alone.
pub trait Files: Send + Sync {
    fn digests(&self) -> &[Digest];

    /// The file's text, or `None` if it cannot be read.
    fn text(&self, file: FileId) -> Option<String>;

    /// The version of Scala that the user has set.
    fn dialect(&self) -> Option<Dialect> {
        None
    }

    /// The file is among the sources of the project's tests.
    fn is_test(&self, _file: FileId) -> bool {
        false
    }

    /// How many folders the paths of two files start with alike.
    fn shared_folders(&self, _first: FileId, _second: FileId) -> usize {
        0
    }
}

pub struct Project {
    pub files: Arc<dyn Files>,
    opened: Vec<OnceLock<Option<Box<OpenFile>>>>,
    /// The files that stand in each relation to each name.
    relations: FxHashMap<(Relation, Key), FileList>,
    packages: Packages,
    postings: Postings,
    /// The other names that each name is given anywhere.
    aliases: FxHashMap<Box<str>, Vec<Box<str>>>,
    /// The subclasses and aliases of each class.
    heirs: FxHashMap<Key, SmallVec<[Key; 2]>>,
}

impl Project {
    pub fn new(files: Arc<dyn Files>) -> Self {
        let digests = files.digests();
        let mut project = Project {
            files: Arc::clone(&files),
            opened: digests.iter().map(|_| OnceLock::new()).collect(),
            relations: FxHashMap::default(),
            packages: Packages::of(digests),
            postings: Postings::default(),
            aliases: FxHashMap::default(),
            heirs: FxHashMap::default(),
        };
        project.relations.reserve(digests.iter().map(|digest| digest.relations.len()).sum::<usize>() / 2);
        for (index, digest) in digests.iter().enumerate() {
            let file = FileId::new(index);
            for &relation in &digest.relations {
                let files = project.relations.entry(relation).or_default();
                if files.last() != Some(&file) {
                    files.push(file);
                }
            }
            digest.heirs().for_each(|(class, heir)| project.heirs.entry(class).or_default().push(heir));
            for (original, alias) in &digest.aliases {
                project.aliases.entry(original.clone()).or_default().push(alias.clone());
            }
        }
        project
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.opened.len()).map(FileId::new)
    }

    pub fn open(&self, file: FileId) -> Option<&OpenFile> {
        let read = || Some(Box::new(OpenFile::new(Some(file), self.files.text(file)?, self.files.dialect())));
        self.opened[file.index()].get_or_init(read).as_deref()
    }

    /// The files that have been read so far.
    pub fn opened(&self) -> impl Iterator<Item = FileId> {
        self.ids().filter(|file| self.opened[file.index()].get().is_some())
    }

    pub fn digest(&self, file: FileId) -> &Digest {
        &self.files.digests()[file.index()]
    }

    /// If not, the code of `file` does not have `name`.
    pub fn may_name(&self, file: FileId, name: &str) -> bool {
        self.digest(file).may_name(Key::of(name))
    }

    /// The files whose code may have `name` anywhere.
    pub fn naming(&self, name: &str) -> Vec<FileId> {
        self.postings.files_with(Key::of(name), self.files.digests())
    }

    /// Those of `files` that may name one of `classes`, a subclass of one, or an alias.
    pub fn naming_any_heir(&self, files: &[FileId], classes: &[&str]) -> Vec<FileId> {
        let (mut heirs, mut todo) =
            (FxHashSet::default(), Vec::from_iter(classes.iter().map(|it| Key::of(it))));
        while let Some(class) = todo.pop() {
            if heirs.insert(class) {
                todo.extend(self.heirs.get(&class).into_iter().flatten());
            }
        }
        let naming: FxHashSet<_> =
            heirs.into_iter().flat_map(|heir| self.postings.files_with(heir, self.files.digests())).collect();
        files.iter().copied().filter(|file| naming.contains(file)).collect()
    }

    /// `name`, and every name that an import, an export or a type alias may give it, at any remove.
    pub fn spellings<'n>(&'n self, name: &'n str) -> Vec<&'n str> {
        let (mut seen, mut all, mut todo) = (FxHashSet::default(), Vec::new(), vec![name]);
        while let Some(name) = todo.pop() {
            if seen.insert(name) {
                all.push(name);
                todo.extend(self.aliases.get(name).into_iter().flatten().map(|alias| &**alias));
            }
        }
        all
    }

    /// `name` is its full name.
    pub fn package(&self, name: &str) -> PackageFiles<'_> {
        self.packages.get(name)
    }

    fn related(&self, relation: Relation, name: &str) -> &[FileId] {
        self.relations.get(&(relation, Key::of(name))).map_or(&[], SmallVec::as_slice)
    }

    /// If not, no package whose last name is `last` has a member called `name`, or a package object.
    pub fn may_have_member(&self, last: &str, name: &str) -> bool {
        !self.related(Relation::DefinesInPackage, name).is_empty()
            || !self.related(Relation::DefinesPackageObject, last).is_empty()
    }

    /// The files that may have a `def` of this name.
    pub fn defining_function(&self, name: &str) -> &[FileId] {
        self.related(Relation::DefinesFunction, name)
    }

    /// The files that may define a class, trait, object, enum or type alias of this name.
    pub fn defining_template(&self, name: &str) -> &[FileId] {
        self.related(Relation::DefinesTemplate, name)
    }

    /// The files that may have a direct subclass, named or anonymous, of a class with this simple name, even
    /// under an alias. A lambda that stands for a trait with one method does not name it, and is not found.
    pub fn extending(&self, name: &str) -> Vec<FileId> {
        let names = self.spellings(name);
        let mut files: Vec<_> =
            names.iter().flat_map(|name| self.related(Relation::Extends, name)).copied().collect();
        files.sort_unstable();
        files.dedup();
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct One(&'static str, [Digest; 1]);

    impl Files for One {
        fn digests(&self) -> &[Digest] {
            &self.1
        }

        fn text(&self, _: FileId) -> Option<String> {
            Some(self.0.to_owned())
        }
    }

    fn project(text: &'static str) -> Project {
        Project::new(Arc::new(One(text, [Digest::of(text)])))
    }

    #[test]
    fn a_subclass_is_found_however_it_is_written() {
        for text in [
            "class B extends\n  /* the */ a.`A`(1)",
            "class B extends C[Int](1), A",
            "object B extends C with A",
            "val b = new A[Int](f(1))\n{ }",
            "val b = new A:\n  def f = 1",
            "val b = s\"${new A {}}\"",
            "import a.{C, A => D}\nclass B extends D",
            "import a.A as D\ntype E = D\nclass B extends E",
            "given b: A with\n  def f = 1",
        ] {
            assert_eq!(project(text).extending("A").len(), 1, "{text}");
        }
    }

    #[test]
    fn comments_strings_and_plain_instances_count_for_nothing() {
        let project = project("// class B extends A\nval b = new A(\"def f = b.destroy()\")\n");
        assert_eq!(project.extending("A"), []);
        assert_eq!(project.defining_template("B"), []);
        assert_eq!(project.defining_function("f"), []);
        assert_eq!(project.naming("destroy"), []);
    }

    #[test]
    fn a_package_object_opens_a_package_inside_the_files_own() {
        let project = project("/* c */ package a.`b`\npackage c;\npackage object d { }");
        let may_define_in = |package| !project.package(package).defining("f").is_empty();
        assert_eq!(["a.b.d", "a.b.c", "a.b.c.d", "a.b.c.e"].map(may_define_in), [false, false, true, false]);
    }

    #[test]
    fn a_file_defines_members_of_its_own_package_and_of_any_that_it_opens() {
        let packages = ["", "a", "a.b", "ab"];
        for (text, expected) in [
            ("package a\nclass B", [false, true, false, false]),
            ("package a\nobject C { class B }", [false; 4]),
            ("package a\nobject C { class B", [false, true, false, false]),
            ("package a\nextension (n: Int) { def B = 1 }", [false, true, false, false]),
            ("package a\npackage b { class B }", [false, true, true, false]),
            ("package a { class B }", [true; 4]),
            ("package a\nval (c: C, Some(B)) = d", [false, true, false, false]),
            ("package a\ngiven B: C = d", [false, true, false, false]),
            ("package a\nval c: B = B\nobject D { var B = 1 }", [false; 4]),
            ("val B = 1", [false; 4]),
        ] {
            let project = project(text);
            assert_eq!(packages.map(|it| !project.package(it).defining("B").is_empty()), expected, "{text}");
        }
    }
}
