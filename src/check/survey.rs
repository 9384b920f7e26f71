//! Chooses the code of a whole project that may concern a broadcast, so that the rest need not be parsed.
//!
//! A finding needs a broadcast, which a function makes, gets from a factory, or holds from the start. The search goes
//! backwards from Spark's own words: each factory, and each member whose type is a handle, adds its name to the words
//! that are sought. After it, no other function counts as a factory. A file that is named is checked whole, without it.
//!
//! It goes in waves. Within one, only the factories of earlier waves count, so no callee is read on suspicion. Code that
//! asked about a function is searched again if that turns out to be a factory.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analyzer, Callable, Factories, KnownEffects, Program};
use crate::index::{FileId, OpenFile, Part, Project};
use crate::infer::Ty;
use crate::model::Family;
use crate::model::caches::{ACQUIRES, Resource};
use crate::model::control::APPLY;
use crate::semantic::{Body, DefId, Member, Owner};
use crate::syntax::tree::{Expr, Kind};
use crate::syntax::{ItemKind, TemplateKind};

/// A word that code must have to get at a broadcast.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Clue {
    /// Spark's own `broadcast`, which counts only where it may be a method.
    Acquire,
    /// The name of a factory, of the handle's type or of a method that caches.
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
        match self {
            Clue::Acquire => "broadcast",
            Clue::Name(word) | Clue::Member(_, word) | Clue::Applied(word) | Clue::AppliedClass(word) => word,
        }
    }

    fn of_applied(owner: Owner) -> Clue {
        let name = owner.name().to_owned();
        if owner.kind() == TemplateKind::Class { Clue::AppliedClass(name) } else { Clue::Applied(name) }
    }
}

/// How the parts of a file are chosen.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Choice {
    Acquires,
    Word(String),
    All,
}

impl Choice {
    fn parts(&self, open: &OpenFile) -> BTreeSet<Part> {
        match self {
            Choice::Acquires => open.parts_at(open.possible_calls()),
            Choice::Word(word) => open.parts_at(open.places(word)),
            Choice::All => open.parts(),
        }
    }
}

/// The words by which the parts of each file are chosen, each with whether it is applied. They hold for the file's text after a fix too.
#[derive(Default)]
pub struct Survey(FxHashMap<FileId, FxHashSet<(Choice, bool)>>);

impl Survey {
    /// Surveys the files that pass `is_searched`, and adds their `factories`.
    pub fn of(
        program: &Arc<Program>,
        resource: Resource,
        is_searched: impl Fn(FileId) -> bool,
        factories: &mut Factories,
    ) -> Survey {
        let mut clues = match resource {
            Resource::Broadcast => vec![Clue::Acquire, Clue::Name("Broadcast".to_owned())],
            Resource::Cache => Vec::from(ACQUIRES.map(|word| Clue::Name(word.to_owned()))),
        };
        let (mut survey, mut seen) = (Survey::default(), FxHashSet::default());
        let (mut known, mut askers) =
            (Arc::<KnownEffects>::default(), FxHashMap::<DefId, Vec<Visit>>::default());
        let (project, mut visits) = (program.inference.symbols.project, BTreeSet::<Visit>::new());
        while !clues.is_empty() || !visits.is_empty() {
            let mut choices = Vec::new();
            for clue in clues.drain(..).filter(|clue| seen.insert(clue.clone())) {
                choices.extend(survey.add(project, &clue, &is_searched));
            }
            visits.par_extend(choices.into_par_iter().flat_map_iter(|(file, choice, is_applied)| {
                let parts = project.open(file).map(|open| choice.parts(open));
                parts.into_iter().flatten().map(move |part| Visit { file, part, is_applied })
            }));
            let wave = Vec::from_iter(std::mem::take(&mut visits));
            let search = |visits: &[Visit]| {
                let open = project.open(visits[0].file)?;
                let analyzer = Analyzer::new(Arc::clone(program), open, resource).knowing(Arc::clone(&known));
                let mut search = Search { analyzer, open, resource, found: Found::default() };
                visits.iter().for_each(|&visit| search.visit(visit));
                Some(search.found)
            };
            let by_file = Vec::from_iter(wave.chunk_by(|first, second| first.file == second.file));
            let found: Vec<_> = by_file.into_par_iter().with_max_len(1).filter_map(search).collect();
            for &(callee, visit) in found.iter().flat_map(|it| &it.asked) {
                askers.entry(callee).or_default().push(visit);
            }
            for found in found {
                clues.extend(found.clues);
                for (factory, effects) in found.effects {
                    if effects.len() > known.get(&factory).map_or(0, Vec::len) {
                        visits.extend(askers.remove(&factory).into_iter().flatten());
                        Arc::make_mut(&mut known).insert(factory, effects);
                    }
                }
            }
        }
        factories.extend(known.keys().map(|&factory| (resource, factory)));
        survey
    }

    /// Adds the files that have `clue`. It returns each that is to be searched, with its choice and whether the clue is applied.
    fn add(
        &mut self,
        project: &Project,
        clue: &Clue,
        is_searched: impl Fn(FileId) -> bool,
    ) -> Vec<(FileId, Choice, bool)> {
        let (is_applied, mut added) = (matches!(clue, Clue::Applied(_) | Clue::AppliedClass(_)), Vec::new());
        for word in project.spellings(clue.word()) {
            let mut files = project.naming(word);
            if let Clue::Member(class, _) = clue {
                files = project.naming_any_heir(&files, &[class]);
            }
            let choice = match clue {
                Clue::Acquire if word == clue.word() => Choice::Acquires,
                Clue::AppliedClass(_) => Choice::All,
                _ => Choice::Word(word.to_owned()),
            };
            files.retain(|&file| {
                is_searched(file) && (choice != Choice::Acquires || project.digest(file).calls_broadcast)
            });
            files.retain(|&file| self.0.entry(file).or_default().insert((choice.clone(), is_applied)));
            added.extend(files.into_iter().map(|file| (file, choice.clone(), is_applied)));
        }
        added
    }

    pub fn has(&self, file: FileId) -> bool {
        self.0.contains_key(&file)
    }

    /// The parts of `open` that may concern a broadcast.
    pub fn parts_of(&self, open: &OpenFile) -> BTreeSet<Part> {
        let choices = open.id.and_then(|file| self.0.get(&file)).into_iter().flatten();
        choices.flat_map(|(choice, _)| choice.parts(open)).collect()
    }
}

/// A part that is to be searched.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    file: FileId,
    part: Part,
    /// It has the name of something whose `apply` is a factory, and may give that a further name.
    is_applied: bool,
}

#[derive(Default)]
struct Found<'p> {
    clues: Vec<Clue>,
    /// Of all that was tried, factory or not.
    effects: KnownEffects<'p>,
    /// Each function whose effects a visit has asked for.
    asked: Vec<(DefId, Visit)>,
}

/// The search of one file in one wave.
struct Search<'p> {
    analyzer: Analyzer<'p>,
    open: &'p OpenFile,
    resource: Resource,
    found: Found<'p>,
}

impl<'p> Search<'p> {
    fn visit(&mut self, visit: Visit) {
        self.search(visit.part, visit.is_applied);
        let asked = FxHashSet::from_iter(self.analyzer.asked.take());
        self.found.asked.extend(asked.into_iter().map(|callee| (callee, visit)));
    }

    fn is_factory(&mut self, callable: Callable<'p>) -> bool {
        !self
            .found
            .effects
            .entry(callable.id())
            .or_insert_with(|| self.analyzer.find_effects(callable))
            .is_empty()
    }

    fn has_factory_apply(&self, class: Owner<'p>) -> bool {
        let applies = self.analyzer.symbols().members(class, APPLY);
        applies.into_iter().any(|apply| !self.analyzer.effects(Callable::Member(apply)).is_empty())
    }

    /// Whether this part of `class` may put a new broadcast in a field. The test spares reading all of a test suite.
    fn may_fill_a_field(&self, class: Owner<'p>, part: Part) -> bool {
        let owns_one = |&parent: &Owner<'p>| !self.analyzer.effects(Callable::Constructor(parent)).is_empty();
        let fills_one = |statement: &'p Expr| {
            let typed = self.analyzer.inference().body(class, &Body::Initializer(vec![statement]));
            let stores = |it: &Expr| matches!(&it.kind, Kind::Assign { target, .. } if typed.locals.named_by(target).is_none());
            (statement.binder().is_some() || statement.find(stores).is_some())
                && self.analyzer.makes_one(&typed)
        };
        match part {
            _ if class.kind() != TemplateKind::Class || self.resource == Resource::Cache => false,
            Part::Header(_) => self.analyzer.symbols().ancestors(class).iter().skip(1).any(owns_one),
            Part::Item(item) => class.file.statements(item).iter().any(fills_one),
        }
    }

    /// Searches what `part` defines.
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
            matches!(kind, ItemKind::Value | ItemKind::Statement) && self.may_fill_a_field(owner, part);
        if is_constructed && self.is_factory(Callable::Constructor(owner)) {
            self.found.clues.push(Clue::Name(owner.name().to_owned()));
        }
        if is_applied && matches!(part, Part::Header(_)) && self.has_factory_apply(owner) {
            self.found.clues.push(Clue::of_applied(owner));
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
            self.found.clues.push(if name == APPLY {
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
            self.found.clues.push(Clue::Member(owner.name().to_owned(), name.to_owned()));
        }
        if is_applied
            && ty.has(&|part: &Ty<'p>| part.class().is_some_and(|class| self.has_factory_apply(class)))
        {
            self.found.clues.push(if name == APPLY {
                Clue::of_applied(owner)
            } else {
                Clue::Applied(name.to_owned())
            });
            // A pattern takes the field of a case class by the class's name.
            if !is_method && owner.header().modifiers.case {
                self.found.clues.push(Clue::Applied(owner.name().to_owned()));
            }
        }
    }
}
