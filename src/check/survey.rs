//! Chooses the code of a whole project that may concern a broadcast, so that the rest need not be parsed.
//!
//! A finding needs a broadcast, which a function makes, gets from a factory, or holds from the start. The search goes
//! backwards from Spark's own words: each factory, and each member whose type is a handle, adds its name to the words
//! that are sought. It decides nothing else, and a file that is named is checked whole, without it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analyzer, Callable, Factories, Program};
use crate::index::{FileId, OpenFile, Part};
use crate::infer::Ty;
use crate::model::Family;
use crate::model::caches::{ACQUIRES, Resource};
use crate::model::control::APPLY;
use crate::semantic::{Member, Owner};
use crate::syntax::{ItemKind, TemplateKind};

/// A word that code must have to get at a broadcast.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Clue {
    /// Spark's own method, or the name of a factory or of the handle's type.
    Name(String),
    /// A member of this class whose type is a handle. It counts in the files that also name the class or an heir.
    Member(String, String),
    /// The name of an object whose `apply` is a factory, or of a member that leads to one.
    Applied(String),
    /// The name of a class whose `apply` is a factory. Any part of a file that has it may apply an instance.
    AppliedClass(String),
}

impl Clue {
    fn word(&self) -> &str {
        let (Clue::Name(word) | Clue::Member(_, word) | Clue::Applied(word) | Clue::AppliedClass(word)) =
            self;
        word
    }

    fn of_applied(owner: Owner) -> Clue {
        let name = owner.name().to_owned();
        if owner.kind() == TemplateKind::Class { Clue::AppliedClass(name) } else { Clue::Applied(name) }
    }
}

/// The parts of `open` that have `word`. With no word, that is all of them.
fn parts_with(open: &OpenFile, word: Option<&str>) -> BTreeSet<Part> {
    match word {
        Some("broadcast") => open.parts_at(open.possible_calls()),
        Some(word) => open.parts_at(open.places(word)),
        None => open.parts(),
    }
}

/// The words by which the parts of each file are chosen. They hold for the file's text after a fix too.
#[derive(Default)]
pub struct Survey(FxHashMap<FileId, FxHashSet<Option<String>>>);

impl Survey {
    /// Surveys the files that pass `is_searched`, and adds their `factories`.
    pub fn of(
        program: &Arc<Program>,
        resource: Resource,
        is_searched: impl Fn(FileId) -> bool,
        factories: &mut Factories,
    ) -> Survey {
        let project = program.inference.symbols.project;
        let first = if resource == Resource::Cache { ACQUIRES } else { ["broadcast", "Broadcast"] };
        let (mut survey, mut seen) = (Survey::default(), FxHashSet::default());
        let mut clues = Vec::from(first.map(|word| Clue::Name(word.to_owned())));
        while !clues.is_empty() {
            let mut chosen = FxHashMap::<FileId, Vec<_>>::default();
            for clue in clues.drain(..).filter(|clue| seen.insert(clue.clone())) {
                for word in project.spellings(clue.word()) {
                    let mut files = project.naming(word);
                    if let Clue::Member(class, _) = &clue {
                        files = project.naming_any_heir(&files, &[class]);
                    }
                    files.retain(|&file| {
                        is_searched(file) && (word != "broadcast" || project.digest(file).calls_broadcast)
                    });
                    let word = Some(word.to_owned()).filter(|_| !matches!(clue, Clue::AppliedClass(_)));
                    let is_applied = matches!(clue, Clue::Applied(_) | Clue::AppliedClass(_));
                    for file in files {
                        if survey.0.entry(file).or_default().insert(word.clone()) || is_applied {
                            chosen.entry(file).or_default().push((word.clone(), is_applied));
                        }
                    }
                }
            }
            let search = |(file, words): (FileId, Vec<(Option<String>, bool)>)| {
                let open = project.open(file)?;
                let analyzer = Analyzer::new(Arc::clone(program), open, resource);
                let mut found =
                    Found { analyzer, open, resource, clues: Vec::new(), factories: Factories::default() };
                for (word, is_applied) in words {
                    parts_with(open, word.as_deref())
                        .into_iter()
                        .for_each(|part| found.search(part, is_applied));
                }
                Some((found.clues, found.factories))
            };
            let found: Vec<_> =
                Vec::from_iter(chosen).into_par_iter().with_max_len(1).filter_map(search).collect();
            for (more_clues, more_factories) in found {
                clues.extend(more_clues);
                factories.extend(more_factories);
            }
        }
        survey
    }

    pub fn has(&self, file: FileId) -> bool {
        self.0.contains_key(&file)
    }

    /// The parts of `open` that may concern a broadcast.
    pub fn parts_of(&self, open: &OpenFile) -> BTreeSet<Part> {
        let words = open.id.and_then(|file| self.0.get(&file)).into_iter().flatten();
        words.flat_map(|word| parts_with(open, word.as_deref())).collect()
    }
}

/// What the search of one file finds.
struct Found<'p> {
    analyzer: Analyzer<'p>,
    open: &'p OpenFile,
    resource: Resource,
    clues: Vec<Clue>,
    factories: Factories,
}

impl<'p> Found<'p> {
    fn is_factory(&mut self, callable: Callable<'p>) -> bool {
        let is_one = !self.analyzer.effects(callable).is_empty();
        self.factories.extend(is_one.then_some((self.resource, callable.id())));
        is_one
    }

    fn has_factory_apply(&self, class: Owner<'p>) -> bool {
        let applies = self.analyzer.symbols().members(class, APPLY);
        applies.into_iter().any(|apply| !self.analyzer.effects(Callable::Member(apply)).is_empty())
    }

    /// Searches what `part` defines. If it has the name of something that `is_applied`, it may give that a further name.
    fn search(&mut self, part: Part, is_applied: bool) {
        let file = &self.open.file;
        let (template, kind, names): (_, _, Vec<_>) = match part {
            Part::Header(template) => (
                template,
                ItemKind::Value,
                file.header(template).parameters.iter().map(|it| it.name()).collect(),
            ),
            Part::Item(item) => {
                let item = &file.items()[item];
                (
                    item.owner,
                    item.kind,
                    item.names.iter().map(|&name| file.slice(name).trim_matches('`')).collect(),
                )
            }
        };
        let owner = Owner { file, template };
        let is_constructed =
            owner.kind() == TemplateKind::Class && matches!(kind, ItemKind::Value | ItemKind::Statement);
        if is_constructed && self.is_factory(Callable::Constructor(owner)) {
            self.clues.push(Clue::Name(owner.name().to_owned()));
        }
        if is_applied && matches!(part, Part::Header(_)) && self.has_factory_apply(owner) {
            self.clues.push(Clue::of_applied(owner));
        }
        for name in names {
            owner
                .own_members(name)
                .into_iter()
                .for_each(|member| self.search_member(member, name, is_applied));
        }
    }

    fn search_member(&mut self, member: Member<'p>, name: &str, is_applied: bool) {
        let (owner, is_method) = (member.owner, member.signature().is_some());
        if is_method && self.is_factory(Callable::Member(member)) {
            self.clues.push(if name == APPLY {
                Clue::of_applied(owner)
            } else {
                Clue::Name(name.to_owned())
            });
        }
        if self.resource == Resource::Cache && !is_applied {
            return;
        }
        let ty = self.analyzer.inference().type_of(member);
        if ty.family() == Family::Broadcast || ty.element().family() == Family::Broadcast {
            self.clues.push(Clue::Member(owner.name().to_owned(), name.to_owned()));
        }
        if is_applied
            && ty.has(&|part: &Ty<'p>| part.class().is_some_and(|class| self.has_factory_apply(class)))
        {
            self.clues.push(if name == APPLY {
                Clue::of_applied(owner)
            } else {
                Clue::Applied(name.to_owned())
            });
            // A pattern takes the field of a case class by the class's name.
            if !is_method && owner.header().modifiers.case {
                self.clues.push(Clue::Applied(owner.name().to_owned()));
            }
        }
    }
}
