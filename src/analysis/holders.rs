//! Finds the code that may hold a broadcast which it did not make: in a parameter, or in a field.
//!
//! Such code can misuse the broadcast through helpers at any depth, so all of it is analysed. It must name the
//! handle's type, or a member of that type. A member counts in the files that also name its class or a subclass.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::analyzer::Analyzer;
use super::factories::{Chosen, Factories, choose};
use crate::index::{FileId, Files, OpenFile, Part, Search};
use crate::ir::{Callees, Calls};
use crate::model::Family;
use crate::semantic::{Owner, Symbols};
use crate::syntax::{File, ItemKind};

/// A field or method whose type is a handle, or a container of handles.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct HandleMember {
    class: String,
    name: String,
}

#[derive(Default)]
pub struct Holders {
    members: BTreeSet<HandleMember>,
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
        for name in search.spellings("Broadcast") {
            holders.add_users(search.naming(&[&name]), &name, &mut typing);
        }
        for open in search.calling_broadcast() {
            choose(&mut typing, open, typed_by(open, open.possible_calls()));
        }
        for open in factories.callers(search) {
            let callers = factories.callers_in(open.id);
            choose(&mut typing, open, callers.filter(|&part| is_inferred(&open.file, part)).collect());
        }
        let mut todo: Vec<_> = known.members.iter().cloned().collect();
        loop {
            let members = |(_, (open, parts)): (_, (&OpenFile, _))| {
                let symbols = Symbols::new(search.project, &open.file, open.id);
                handle_members(&Analyzer::new(symbols, calls, factories), &open.file, &parts)
            };
            todo.par_extend(std::mem::take(&mut typing).into_par_iter().flat_map_iter(members));
            if todo.is_empty() {
                return holders;
            }
            while let Some(member) = todo.pop() {
                if holders.members.insert(member.clone()) {
                    holders.add_users(
                        search.naming(&[&member.class, &member.name]),
                        &member.name,
                        &mut typing,
                    );
                    let classes = other_names(search, &member.class).into_iter();
                    todo.extend(classes.map(|class| HandleMember { class, name: member.name.clone() }));
                }
            }
        }
    }

    /// Records the parts of `files` that have `name`, and adds those whose type may come from it to `typing`.
    fn add_users<'p>(&mut self, files: Vec<&'p OpenFile>, name: &str, typing: &mut Chosen<'p>) {
        for (open, places) in files.par_iter().map(|&open| (open, open.places(name))).collect::<Vec<_>>() {
            self.parts.entry(open.id).or_default().extend(open.parts_at(places.iter().copied()));
            choose(typing, open, typed_by(open, places));
        }
    }

    /// The parts of `file` that may hold a broadcast which they did not make.
    pub fn parts_in(&self, file: Option<FileId>) -> impl Iterator<Item = Part> {
        self.parts.get(&file).into_iter().flatten().copied()
    }
}

/// The aliases of `class`, and the classes whose headers name it, which include its subclasses.
fn other_names<F: Files>(search: &Search<F>, class: &str) -> Vec<String> {
    let spellings = search.spellings(class);
    let mut names = spellings.clone();
    for open in search.extending(class) {
        for part in open.parts_at(spellings.iter().flat_map(|name| open.places(name))) {
            if let Part::Header(template) = part {
                names.push(open.file.template_name(template).to_owned());
            }
        }
    }
    names
}

/// It is a definition whose type is not written.
fn is_inferred(file: &File, part: Part) -> bool {
    let Part::Item(item) = part else { return false };
    let item = &file.items()[item];
    let is_untyped = item.equals.is_some_and(|equals| item.colon.is_none_or(|colon| colon > equals));
    item.names.len() > 1 || (item.names.len() == 1 && is_untyped)
}

/// The parts that define a member whose type may come from the word at one of `places`.
fn typed_by(open: &OpenFile, places: Vec<usize>) -> BTreeSet<Part> {
    let gives_type = |at: usize, part: Part| match part {
        Part::Header(_) => true,
        Part::Item(id) => {
            let item = &open.file.items()[id];
            let is_in_type =
                item.colon.is_some_and(|colon| colon < at) && item.equals.is_none_or(|it| at < it);
            item.kind != ItemKind::Import && (is_in_type || is_inferred(&open.file, part))
        }
    };
    places.into_iter().filter_map(|at| open.part_at(at).filter(|&part| gives_type(at, part))).collect()
}

fn handle_members<'p>(analyzer: &Analyzer<'p>, file: &'p File, parts: &BTreeSet<Part>) -> Vec<HandleMember> {
    let mut found = Vec::new();
    for &part in parts {
        let (template, names): (_, Vec<_>) = match part {
            Part::Header(template) => (
                template,
                file.header(template).parameters.iter().map(|parameter| parameter.name()).collect(),
            ),
            Part::Item(item) => {
                let item = &file.items()[item];
                (item.owner, item.names.iter().map(|&name| file.slice(name).trim_matches('`')).collect())
            }
        };
        let owner = Owner { file, template };
        let is_handle = |&name: &&str| {
            let mut types =
                analyzer.symbols().members(owner, name).into_iter().map(|it| analyzer.type_of(it));
            types.any(|ty| ty.family() == Family::Broadcast || ty.element().family() == Family::Broadcast)
        };
        // A call of `broadcast` is looked at in any case.
        let handles =
            names.into_iter().filter(|&name| name != "broadcast" || !is_method(file, part)).filter(is_handle);
        found.extend(
            handles.map(|name| HandleMember { class: owner.name().to_owned(), name: name.to_owned() }),
        );
    }
    found
}

fn is_method(file: &File, part: Part) -> bool {
    matches!(part, Part::Item(item) if file.items()[item].kind == ItemKind::Def)
}
