//! Finds the code that may hold a broadcast which it did not make: in a parameter, or in a field.
//!
//! Such code can misuse the broadcast through helpers at any depth, so all of it is analysed. It must name the
//! handle's type, or a member of that type. A member counts in the files that also name its class or a subclass.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analyzer::Analyzer;
use super::factories::Factories;
use super::worklist::{Chosen, choose};
use crate::index::{ByWord, FileId, Files, OpenFile, Part, Search};
use crate::ir::{Callees, Calls};
use crate::model::Family;
use crate::semantic::Owner;
use crate::syntax::{File, ItemKind, is_word_byte, words};

/// A field or method whose type is a handle, or a container of handles.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct HandleMember {
    class: String,
    name: String,
}

impl HandleMember {
    fn new(owner: Owner, name: &str) -> HandleMember {
        HandleMember { class: owner.name().to_owned(), name: name.trim_matches('`').to_owned() }
    }
}

#[derive(Default)]
pub struct Holders {
    members: ByWord<HandleMember>,
    parts: FxHashMap<Option<FileId>, BTreeSet<Part>>,
}

impl Holders {
    /// The holders in the files of `search`, which may also use the members that are already `known`.
    pub fn find<F: Files>(
        search: &Search<F>,
        calls: &Calls,
        factories: &Factories,
        known: &Holders,
    ) -> Holders {
        let mut holders = Holders::default();
        let mut typing = Chosen::new();
        let mut todo = known.members.used_in(search);
        let (mut members, mut searched) = (BTreeSet::new(), FxHashSet::default());
        for name in search.spellings("Broadcast") {
            let files = search.naming(&name);
            holders.add_users(&files, &name, &mut typing);
            for open in files {
                todo.extend(open.places(&name).into_iter().flat_map(|at| declared_with(open, at)));
            }
        }
        for open in search.calling_broadcast() {
            choose(&mut typing, open, inferred_from(open, open.possible_calls()));
        }
        for open in factories.callers(search) {
            let callers = factories.callers_in(open.id);
            choose(&mut typing, open, callers.filter(|&part| is_inferred(&open.file, part)).collect());
        }
        loop {
            let typed = |(_, (open, parts)): (_, (&OpenFile, _))| {
                handle_members(&Analyzer::new(search.project, open, calls, factories), &open.file, &parts)
            };
            todo.par_extend(std::mem::take(&mut typing).into_par_iter().flat_map_iter(typed));
            if todo.is_empty() {
                return holders;
            }
            for member in todo.drain(..).filter(|member| members.insert(member.clone())) {
                let HandleMember { class, name } = &member;
                if search.is_everywhere() {
                    holders.members.insert_member(search, class, name, &member);
                }
                let mut files = search.naming_member(class, name);
                files.retain(|open| searched.insert((open.id, name.clone())));
                holders.add_users(&files, name, &mut typing);
            }
        }
    }

    /// Records the parts of `files` that have `name`, and adds those whose type may come from it to `typing`.
    fn add_users<'p>(&mut self, files: &[&'p OpenFile], name: &str, typing: &mut Chosen<'p>) {
        for (open, places) in files.par_iter().map(|&open| (open, open.places(name))).collect::<Vec<_>>() {
            self.parts.entry(open.id).or_default().extend(open.parts_at(places.iter().copied()));
            choose(typing, open, inferred_from(open, places));
        }
    }

    /// The parts of `file` that may hold a broadcast which they did not make.
    pub fn parts_in(&self, file: Option<FileId>) -> impl Iterator<Item = Part> {
        self.parts.get(&file).into_iter().flatten().copied()
    }
}

/// It is a definition whose type is not written.
fn is_inferred(file: &File, part: Part) -> bool {
    let Part::Item(item) = part else { return false };
    let item = &file.items()[item];
    let is_untyped = item.equals.is_some_and(|equals| item.colon.is_none_or(|colon| colon > equals));
    item.names.len() > 1 || (item.names.len() == 1 && is_untyped)
}

/// The members in whose written type the word at `at` stands.
fn declared_with(open: &OpenFile, at: usize) -> Vec<HandleMember> {
    let file = &open.file;
    let (template, names) = match open.part_at(at) {
        // A parameter's name is the last word before the last colon.
        Some(Part::Header(template)) => {
            let before = file.slice(file.templates()[template].header.up_to(at));
            let before = before.rsplit_once(':').map_or("", |(before, _)| before);
            (template, Vec::from_iter(words(before).last().map(|name| &before[name.range()])))
        }
        Some(Part::Item(item)) => {
            let item = &file.items()[item];
            if item.colon.is_none_or(|colon| at < colon) || item.equals.is_some_and(|equals| equals < at) {
                return Vec::new();
            }
            // Every call of a method named `broadcast` is analysed in any case.
            let names = item.names.iter().map(|&name| file.slice(name));
            (item.owner, names.filter(|&name| name != "broadcast" || item.kind != ItemKind::Def).collect())
        }
        None => return Vec::new(),
    };
    let member = |name: &str| HandleMember::new(Owner { file, template }, name);
    names.into_iter().map(member).collect()
}

/// The definitions whose inferred type may come from the word at one of `places`. That of `b.value` does not.
fn inferred_from(open: &OpenFile, places: Vec<usize>) -> BTreeSet<Part> {
    let is_read = |at: usize| {
        let rest = open.file.text()[at..].trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
        rest.strip_prefix(".value").is_some_and(|rest| !rest.bytes().next().is_some_and(is_word_byte))
    };
    let mut parts = open.parts_at(places.into_iter().filter(|&at| !is_read(at)));
    parts.retain(|&part| is_inferred(&open.file, part));
    parts
}

/// The members that `parts` define and whose inferred type is a handle.
fn handle_members<'p>(analyzer: &Analyzer<'p>, file: &'p File, parts: &BTreeSet<Part>) -> Vec<HandleMember> {
    let mut found = Vec::new();
    for &part in parts {
        let Part::Item(item) = part else { continue };
        let owner = Owner { file, template: file.items()[item].owner };
        for name in file.items()[item].names.iter().map(|&name| file.slice(name).trim_matches('`')) {
            let mut types =
                analyzer.symbols().members(owner, name).into_iter().map(|it| analyzer.type_of(it));
            if types.any(|ty| ty.family() == Family::Broadcast || ty.element().family() == Family::Broadcast)
            {
                found.push(HandleMember::new(owner, name));
            }
        }
    }
    found
}
