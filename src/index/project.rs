//! The other files of the project, each outlined when a question first leads to it.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::digest::{Digest, Key, Relation};
use super::packages::{FileList, PackageFiles, Packages, split_last};
use super::postings::Postings;
use super::{OpenFile, Search, reference};
use crate::source::FileId;
use crate::syntax::File;

/// Up to so many files that a digest says may have a name are read to make sure, since two words can share a key.
const FEW_FILES: usize = 32;

/// How much work may be skipped. Both modes must give the same findings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// The index chooses the files and the functions that are parsed.
    #[default]
    Fast,
    /// Every file is parsed whole, and every function is analysed.
    Reference,
}

/// Every Scala file under one project root. The analysis reaches other files through this alone.
pub trait Files: Sync {
    fn digests(&self) -> &[Digest];

    /// The file's text, or `None` if it cannot be read.
    fn text(&self, file: FileId) -> Option<String>;

    /// The file is among the sources of the project's tests.
    fn is_test(&self, _file: FileId) -> bool {
        false
    }

    /// How many folders the paths of two files start with alike.
    fn shared_folders(&self, _first: FileId, _second: FileId) -> usize {
        0
    }
}

/// A project, whatever keeps its files. A list of files is sorted, and may have too many but never too few.
pub trait Library {
    fn mode(&self) -> Mode;

    /// How many files there are.
    fn len(&self) -> usize;

    fn file(&self, file: FileId) -> Option<&File>;

    /// `name` is its full name.
    fn package(&self, name: &str) -> PackageFiles<'_>;

    /// If not, no package whose last name is `last` has a member called `name`, or a package object.
    fn may_have_member(&self, last: &str, name: &str) -> bool;

    /// The files that may have a `def` of this name.
    fn defining_function(&self, name: &str) -> &[FileId];

    /// The files that may define a class, trait, object, enum or type alias of this name.
    fn defining_template(&self, name: &str) -> &[FileId];

    /// The files that may have a direct subclass, named or anonymous, of a class with this simple name, even
    /// under an alias. A lambda that stands for a trait with one method does not name it, and is not found.
    fn extending(&self, name: &str) -> Vec<FileId>;

    /// The files whose code may have this name anywhere. Where they are few, each of them has it.
    fn calling(&self, name: &str) -> Vec<FileId>;

    fn open(&self, file: FileId) -> Option<&OpenFile>;

    fn is_test(&self, file: FileId) -> bool;

    /// How many folders the paths of two files start with alike.
    fn shared_folders(&self, first: FileId, second: FileId) -> usize;

    /// `name`, and every name that an import, an export or a type alias may give it.
    fn spellings(&self, name: &str) -> Vec<String>;

    /// The files outside the tests whose digests may have `name`. Limits rest on how many there are, so the
    /// reference mode gets the same list.
    fn naming(&self, name: &str) -> Vec<FileId>;

    /// Those of `files` that may name one of `classes`, a subclass of one, or an alias.
    fn naming_any_heir(&self, files: &[FileId], classes: &[&str]) -> Vec<FileId>;
}

pub struct Project<F> {
    files: F,
    mode: Mode,
    opened: Vec<OnceLock<Option<Box<OpenFile>>>>,
    /// The files that stand in each relation to each name.
    relations: FxHashMap<(Relation, Key), FileList>,
    packages: Packages,
    /// It is made when a name is first sought.
    postings: OnceLock<Postings>,
    /// The other names that each name is given anywhere.
    pub(super) aliases: FxHashMap<Box<str>, Vec<Box<str>>>,
    /// The subclasses and aliases of each class.
    heirs: FxHashMap<Key, SmallVec<[Key; 2]>>,
}

impl<F: Files> Project<F> {
    pub fn new(files: F, mode: Mode) -> Self {
        let opened = files.digests().iter().map(|_| OnceLock::new()).collect();
        let packages = Packages::of(files.digests());
        let (relations, postings, aliases, heirs) = Default::default();
        let mut project = Project { files, mode, opened, relations, packages, postings, aliases, heirs };
        let parsed: Vec<_> = match mode {
            Mode::Fast => Vec::new(),
            Mode::Reference => {
                let relations = |index| project.file(FileId::new(index)).map(reference::relations);
                (0..project.len()).into_par_iter().map(|it| relations(it).unwrap_or_default()).collect()
            }
        };
        let digests = project.files.digests();
        project.relations.reserve(digests.iter().map(|digest| digest.relations.len()).sum::<usize>() / 2);
        for (index, digest) in digests.iter().enumerate() {
            let file = FileId::new(index);
            for &relation in parsed.get(index).unwrap_or(&digest.relations) {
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

    pub fn files(&self) -> &F {
        &self.files
    }

    pub fn open(&self, file: FileId) -> Option<&OpenFile> {
        let read = || Some(Box::new(OpenFile::new(Some(file), self.files.text(file)?, self.mode)));
        self.opened[file.index()].get_or_init(read).as_deref()
    }

    /// The files that have been read so far.
    pub fn opened(&self) -> impl Iterator<Item = FileId> {
        (0..self.opened.len()).filter(|&index| self.opened[index].get().is_some()).map(FileId::new)
    }

    pub(super) fn digest(&self, file: FileId) -> &Digest {
        &self.files.digests()[file.index()]
    }

    fn postings(&self) -> &Postings {
        self.postings.get_or_init(|| Postings::of(self.files.digests()))
    }

    /// The files whose digests have the word with this key, in either mode.
    pub(super) fn having(&self, key: Key) -> Vec<FileId> {
        if key.is_operator() {
            return (0..self.len()).map(FileId::new).collect();
        }
        let mut files = self.postings().bucket(key).to_vec();
        files.dedup();
        files.retain(|&file| self.digest(file).may_name(key));
        files
    }

    /// Fewer files seem to have one of `classes` than have `name`.
    pub(super) fn are_rarer(&self, classes: &FxHashSet<Key>, name: Key) -> bool {
        let count = |key: Key| if key.is_operator() { self.len() } else { self.postings().bucket(key).len() };
        classes.iter().map(|&class| count(class)).sum::<usize>() < count(name)
    }

    /// If not, the code of `file` does not have `name`.
    pub fn may_name(&self, file: FileId, name: &str) -> bool {
        self.digest(file).may_name(Key::of(name))
    }

    /// The files whose digests pass `test`, or in the reference mode all.
    pub(super) fn chosen(&self, test: impl Fn(&Digest) -> bool) -> Vec<FileId> {
        let all = self.files.digests().iter().enumerate();
        let chosen = all.filter(|(_, digest)| self.mode == Mode::Reference || test(digest));
        chosen.map(|(index, _)| FileId::new(index)).collect()
    }

    /// `classes` with their subclasses and aliases, at any remove. `more` are further pairs of a class and an heir.
    pub(super) fn with_heirs(&self, classes: &[&str], more: &[(Key, Key)]) -> FxHashSet<Key> {
        let (mut found, mut todo) =
            (FxHashSet::default(), Vec::from_iter(classes.iter().map(|it| Key::of(it))));
        while let Some(class) = todo.pop() {
            if found.insert(class) {
                todo.extend(self.heirs.get(&class).into_iter().flatten());
                todo.extend(more.iter().filter(|pair| pair.0 == class).map(|pair| pair.1));
            }
        }
        found
    }

    fn related(&self, relation: Relation, name: &str) -> &[FileId] {
        self.relations.get(&(relation, Key::of(name))).map_or(&[], SmallVec::as_slice)
    }
}

impl<F: Files> Library for Project<F> {
    fn mode(&self) -> Mode {
        self.mode
    }

    fn len(&self) -> usize {
        self.opened.len()
    }

    fn file(&self, file: FileId) -> Option<&File> {
        Some(&self.open(file)?.file)
    }

    fn package(&self, name: &str) -> PackageFiles<'_> {
        match self.mode {
            Mode::Fast => self.packages.get(name),
            Mode::Reference => PackageFiles {
                objects: self.related(Relation::DefinesPackageObject, split_last(name).1).into(),
                members: [&self.relations].into_iter().collect(),
            },
        }
    }

    fn may_have_member(&self, last: &str, name: &str) -> bool {
        !self.related(Relation::DefinesInPackage, name).is_empty()
            || !self.related(Relation::DefinesPackageObject, last).is_empty()
    }

    fn defining_function(&self, name: &str) -> &[FileId] {
        self.related(Relation::DefinesFunction, name)
    }

    fn defining_template(&self, name: &str) -> &[FileId] {
        self.related(Relation::DefinesTemplate, name)
    }

    fn extending(&self, name: &str) -> Vec<FileId> {
        let names = Search::everywhere(self).spellings(name);
        let mut files: Vec<_> =
            names.iter().flat_map(|name| self.related(Relation::Extends, name)).copied().collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    fn calling(&self, name: &str) -> Vec<FileId> {
        let mut files =
            if self.mode == Mode::Fast { self.having(Key::of(name)) } else { self.chosen(|_| true) };
        if self.mode == Mode::Reference || files.len() <= FEW_FILES {
            files.retain(|&file| self.open(file).is_none_or(|open| !open.places(name).is_empty()));
        }
        files
    }

    fn open(&self, file: FileId) -> Option<&OpenFile> {
        Project::open(self, file)
    }

    fn is_test(&self, file: FileId) -> bool {
        self.files.is_test(file)
    }

    fn shared_folders(&self, first: FileId, second: FileId) -> usize {
        self.files.shared_folders(first, second)
    }

    fn spellings(&self, name: &str) -> Vec<String> {
        Search::everywhere(self).spellings(name)
    }

    fn naming(&self, name: &str) -> Vec<FileId> {
        self.having(Key::of(name)).into_iter().filter(|&file| !self.files.is_test(file)).collect()
    }

    fn naming_any_heir(&self, files: &[FileId], classes: &[&str]) -> Vec<FileId> {
        let heirs = self.with_heirs(classes, &[]);
        let mut naming: Vec<_> = heirs.into_iter().flat_map(|heir| self.having(heir)).collect();
        naming.retain(|file| files.binary_search(file).is_ok());
        naming.sort_unstable();
        naming.dedup();
        naming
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

    fn project(text: &'static str) -> Project<One> {
        Project::new(One(text, [Digest::of(text)]), Mode::Fast)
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
        assert_eq!(project.calling("destroy"), []);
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
