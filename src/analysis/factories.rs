//! Finds the functions that give their caller a broadcast: factories and loan helpers.
//!
//! Their callers must be checked though they never say `broadcast`, so the names are gathered before any check.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, MatchKind};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analyzer::Analyzer;
use super::fact::Status;
use super::ownership::{Owned, Ownership};
use crate::index::{
    FileId, Files, Library, Project, broadcast_calls, factory_items, is_whole_word, may_be_factory,
};
use crate::ir::{AliasKind, Callee, Callees, Calls, Graph, ReturnEffect, SiteKind, Step, Var};
use crate::semantic::{Member, Owner, Symbols};
use crate::syntax::tree::Verb;
use crate::syntax::{File, ItemId, words};

/// The names of functions that may give a broadcast.
#[derive(Clone, Default)]
pub struct Factories {
    names: FxHashSet<String>,
    search: Option<AhoCorasick>,
}

/// A call of `Table.apply` says `Table`.
fn names_of(file: &File, item: ItemId) -> impl Iterator<Item = &str> {
    let item = &file.items()[item];
    item.names.iter().map(|&name| {
        if file.slice(name) == "apply" { file.template_name(item.owner) } else { file.slice(name) }
    })
}

impl Factories {
    fn of(names: FxHashSet<String>) -> Factories {
        let search = (!names.is_empty())
            .then(|| AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&names).ok())
            .flatten();
        Factories { names, search }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(super) fn may_be(&self, member: Member) -> bool {
        let name = member.signature().map_or("", |signature| &signature.name);
        name == "broadcast" || self.contains(if name == "apply" { member.owner.name() } else { name })
    }

    /// Where `text` names one of them.
    pub fn mentions<'t>(&'t self, text: &'t str) -> impl Iterator<Item = usize> + 't {
        let found = self.search.iter().flat_map(move |search| search.find_iter(text));
        found.filter(move |word| is_whole_word(text, word.start(), word.end())).map(|word| word.start())
    }

    /// The `def`s of `file` that make a broadcast or call a factory, and whose signature lets them give it.
    fn candidates(&self, file: &File) -> BTreeSet<ItemId> {
        let places = broadcast_calls(file.text()).chain(self.mentions(file.text()));
        factory_items(file, places)
    }

    /// These, and the functions of `file` that may give one, going by their text.
    pub fn with_those_of(&self, file: &File) -> Factories {
        let mut todo: Vec<_> = self.candidates(file).into_iter().collect();
        if todo.is_empty() {
            return self.clone();
        }
        let mut callers: FxHashMap<&str, Vec<ItemId>> = FxHashMap::default();
        for item in (0..file.items().len()).filter(|&item| may_be_factory(file, item)) {
            let text = file.slice(file.items()[item].span);
            words(text).for_each(|word| callers.entry(&text[word.range()]).or_default().push(item));
        }
        let mut names = self.names.clone();
        while let Some(item) = todo.pop() {
            for name in names_of(file, item).filter(|&name| name != "broadcast") {
                names.insert(name.to_owned());
                todo.extend(callers.remove(name).unwrap_or_default());
            }
        }
        Factories::of(names)
    }

    /// The names of the functions of `file` that the analysis finds to give one.
    fn proven_in(&self, library: &dyn Library, id: FileId, calls: &Calls) -> Vec<String> {
        let Some(file) = library.file(id) else { return Vec::new() };
        let factories = self.with_those_of(file);
        let analyzer = Analyzer::new(Symbols::new(library, file, Some(id)), calls, &factories);
        let gives = |&item: &ItemId| {
            let owner = Owner { file, template: file.items()[item].owner };
            let members = file.items()[item]
                .names
                .iter()
                .flat_map(|&name| analyzer.symbols().members(owner, file.slice(name)));
            members.into_iter().any(|member| !analyzer.return_effects(&Callee::Member(member)).is_empty())
        };
        let is_new =
            |&item: &ItemId| names_of(file, item).any(|name| name != "broadcast" && !self.contains(name));
        let proven = factories.candidates(file).into_iter().filter(is_new).filter(gives);
        proven.flat_map(|item| names_of(file, item)).map(str::to_owned).collect()
    }
}

/// The factories of the whole project, and the files that name one. Each round looks at the callers of the last one's.
pub fn project_factories<F: Files>(project: &Project<F>, calls: &Calls) -> (Factories, FxHashSet<FileId>) {
    let digests = project.files().digests();
    let (mut factories, mut callers) = (Factories::default(), FxHashSet::default());
    let mut files: Vec<_> =
        (0..digests.len()).filter(|&file| digests[file].may_be_factory).map(FileId::new).collect();
    loop {
        let found: FxHashSet<_> =
            files.par_iter().flat_map_iter(|&file| factories.proven_in(project, file, calls)).collect();
        if found.is_empty() {
            return (factories, callers);
        }

        factories = Factories::of(factories.names.union(&found).cloned().collect());
        let found = Factories::of(found);
        let names_one = |&file: &FileId| {
            found.names.iter().any(|name| digests[file.index()].may_name(name))
                && project.files().text(file).is_some_and(|text| found.mentions(&text).next().is_some())
        };
        files = (0..digests.len()).into_par_iter().map(FileId::new).filter(names_one).collect();
        callers.extend(&files);
    }
}

/// The broadcasts that `graph` makes for its caller.
pub(super) fn return_effects_of<'p>(analyzer: &Analyzer<'p>, graph: &Graph<'p>) -> Vec<ReturnEffect<'p>> {
    let (mut return_effects, ownership) = (Vec::new(), Ownership::of(graph));
    for site in graph.sites.iter().filter(|site| !matches!(site.kind, SiteKind::Lent(_))) {
        let Ok(outcome) = analyzer.follow(graph, site, &[]) else { continue };
        let returns: Vec<_> = outcome.exits.iter().filter(|exit| exit.state.leaving.is_none()).collect();
        let effect = match outcome.lent {
            Some((parameter, position))
                if returns.iter().all(|exit| exit.state.status >= Status::Unpersisted) =>
            {
                let is_destroyed = returns.iter().all(|exit| exit.is_destroyed());
                Some(ReturnEffect::Loan {
                    parameter,
                    position,
                    verb: if is_destroyed { Verb::Destroy } else { Verb::Unpersist },
                })
            }
            // One that is also kept, as a cache keeps it, is not the caller's to release.
            _ if returns.iter().any(|exit| {
                exit.state.handed_on
                    || exit.state.escaped
                    || exit.aliases.iter().any(|alias| alias.var != Var::RESULT)
            }) =>
            {
                None
            }
            _ => returns.iter().filter(|exit| exit.is_live()).find_map(|exit| {
                let is_bare = |path: &[Step]| !path.iter().any(|step| matches!(step, Step::Field(_)));
                let is_own = |path: &[Step]| is_bare(path) && ownership.result(path) == Owned::Always;
                let is_returned =
                    exit.aliases.iter().any(|alias| alias.kind == AliasKind::Handle && is_own(&alias.path));
                is_returned.then(|| {
                    ReturnEffect::Fresh(
                        exit.aliases.iter().map(|alias| (alias.path.clone(), alias.kind)).collect(),
                    )
                })
            }),
        };
        return_effects
            .extend(effect.filter(|effect| !return_effects.contains(effect) && return_effects.len() < 16));
    }
    return_effects
}
