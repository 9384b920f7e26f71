//! Finds the functions that give their caller a broadcast: factories, loan helpers, and the constructors of classes
//! that own one.
//!
//! Their callers must be checked though they never say `broadcast`, so they are found before any check. Each
//! round analyses the callers of the last round's factories, and looks up what it needs of those. A chain of
//! factories therefore takes one step a link, and has no limit.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analyzer::Analyzer;
use super::return_effects::{StoredEffect, return_effects_of};
use super::signatures::{HandleTypes, may_be_work};
use crate::index::{FileId, Files, Mode, OpenFile, Part, Search};
use crate::ir::{Body, Calls, ReturnEffect};
use crate::model::caches::{ACQUIRES, Resource};
use crate::semantic::{Definition, Member, Owner};
use crate::syntax::tree::{Expr, Kind, Role};
use crate::syntax::{File, ItemId, ItemKind, TemplateId, TemplateKind};

/// A function, by the address of its file and its offset there. The file outlives the table that has this key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FunctionKey(usize, usize);

impl FunctionKey {
    fn of(member: Member) -> Option<FunctionKey> {
        Some(FunctionKey(std::ptr::from_ref(member.owner.file).addr(), member.signature()?.span.start))
    }

    fn of_constructor(class: Owner) -> FunctionKey {
        FunctionKey(
            std::ptr::from_ref(class.file).addr(),
            class.file.templates()[class.template].header.start,
        )
    }
}

/// How the code that calls a factory shows it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Mention {
    /// The call has this name: the function's own, or for `Table.apply` the object's.
    Call(String),
    /// The call is `value(…)`, and all that can be looked for is the value's class, somewhere in the file.
    Class(String),
}

impl Mention {
    fn of(member: Member) -> Mention {
        let owner = member.owner;
        match member.signature().map_or("", |signature| &signature.name) {
            "apply" if owner.kind() == TemplateKind::Class => Mention::Class(owner.name().to_owned()),
            "apply" => Mention::Call(owner.name().to_owned()),
            name => Mention::Call(name.to_owned()),
        }
    }
}

/// The parts of some files that are to be looked at.
pub(super) type Chosen<'p> = BTreeMap<Option<FileId>, (&'p OpenFile, BTreeSet<Part>)>;

pub(super) fn choose<'p>(chosen: &mut Chosen<'p>, open: &'p OpenFile, parts: BTreeSet<Part>) {
    if !parts.is_empty() {
        chosen.entry(open.id).or_insert_with(|| (open, BTreeSet::new())).1.extend(parts);
    }
}

/// The functions that the analysis has found to give a broadcast, or else those that give a cache.
#[derive(Clone, Default)]
pub struct Factories {
    resource: Resource,
    effects: FxHashMap<FunctionKey, Vec<StoredEffect>>,
    mentions: BTreeSet<Mention>,
    /// Every name by which one may be called, but for `broadcast` itself.
    names: FxHashSet<String>,
    /// The parts of each file that may call one.
    callers: FxHashMap<Option<FileId>, BTreeSet<Part>>,
}

impl Factories {
    pub fn none_of(resource: Resource) -> Factories {
        Factories { resource, ..Factories::default() }
    }

    pub fn resource(&self) -> Resource {
        self.resource
    }

    /// The factories of the files of `search`, together with those that are already `known`.
    pub fn find<F: Files>(search: &Search<F>, calls: &Calls, known: &Factories) -> Factories {
        let mut factories =
            Factories { effects: known.effects.clone(), ..Factories::none_of(known.resource) };
        let types = HandleTypes::new(search);
        let mut chosen = factories.add_mentions(search, known.mentions.clone());
        let making: Vec<_> = match known.resource {
            Resource::Broadcast => {
                search.calling_broadcast().par_iter().map(|&open| (open, open.possible_calls())).collect()
            }
            Resource::Cache => {
                let naming: Vec<_> = ACQUIRES
                    .iter()
                    .flat_map(|&name| search.naming(name).into_iter().map(move |open| (open, name)))
                    .collect();
                naming.into_par_iter().map(|(open, name)| (open, open.places(name))).collect()
            }
        };
        for (open, places) in making {
            choose(&mut chosen, open, open.parts_at(places));
        }
        loop {
            if search.project.mode() == Mode::Reference {
                search.all().into_iter().for_each(|open| choose(&mut chosen, open, open.parts()));
            }
            let found: Vec<_> = chosen
                .par_iter()
                .flat_map_iter(|(_, (open, parts))| factories.analyse(search, calls, &types, open, parts))
                .collect();
            let mut changed = BTreeSet::new();
            for (key, mention, effects) in found {
                // Effects are only added, so the rounds end though a factory calls itself.
                let stored = factories.effects.entry(key).or_default();
                for effect in effects {
                    if !stored.contains(&effect) {
                        stored.push(effect);
                        changed.insert(mention.clone());
                    }
                }
            }
            if changed.is_empty() {
                return factories;
            }
            chosen = factories.add_mentions(search, changed);
        }
    }

    /// Records `mentions`, and returns the parts that have one.
    fn add_mentions<'p, F: Files>(
        &mut self,
        search: &Search<'p, F>,
        mentions: BTreeSet<Mention>,
    ) -> Chosen<'p> {
        let mut chosen = Chosen::new();
        for mention in mentions {
            let (Mention::Call(name) | Mention::Class(name)) = &mention;
            for name in search.spellings(name) {
                let is_broadcast = name == "broadcast";
                let files = if is_broadcast { search.calling_broadcast() } else { search.naming(&name) };
                let parts = |open: &OpenFile| match (&mention, open.places(&name)) {
                    _ if is_broadcast => open.parts_at(open.possible_calls()),
                    (Mention::Class(_), places) if !places.is_empty() => open.parts(),
                    (_, places) => open.parts_at(places),
                };
                for (open, parts) in files.par_iter().map(|&open| (open, parts(open))).collect::<Vec<_>>() {
                    self.callers.entry(open.id).or_default().extend(&parts);
                    choose(&mut chosen, open, parts);
                }
                if !is_broadcast && matches!(mention, Mention::Call(_)) {
                    self.names.insert(name);
                }
            }
            self.mentions.insert(mention);
        }
        chosen
    }

    /// The functions among `parts` that give a broadcast, going by the factories found so far.
    fn analyse<F: Files>(
        &self,
        search: &Search<F>,
        calls: &Calls,
        types: &HandleTypes<F>,
        open: &OpenFile,
        parts: &BTreeSet<Part>,
    ) -> Vec<(FunctionKey, Mention, Vec<StoredEffect>)> {
        let analyzer = Analyzer::new(search.project, open, calls, self);
        let items =
            parts.iter().filter_map(|&part| if let Part::Item(item) = part { Some(item) } else { None });
        let mut found = Vec::new();
        for member in items.flat_map(|item| functions(&open.file, item)) {
            let may_give = search.project.mode() == Mode::Reference
                || member.signature().is_some_and(|signature| match self.resource {
                    Resource::Broadcast => types.may_give_handle(signature),
                    Resource::Cache => signature.result.as_ref().is_none_or(may_be_work),
                });
            if may_give
                && let Some(function) = member.function()
                && let Some(key) = FunctionKey::of(member)
            {
                let unit = analyzer.unit(member.owner, Body::Function(function));
                let effects: Vec<_> =
                    return_effects_of(&analyzer, &unit.graph).iter().map(StoredEffect::of).collect();
                if !effects.is_empty() {
                    found.push((key, Mention::of(member), effects));
                }
            }
        }
        // A cache in a field is its class's business.
        let constructing = parts.iter().filter(|_| self.resource == Resource::Broadcast);
        let templates: BTreeSet<_> =
            constructing.filter_map(|&part| constructed_by(&open.file, part)).collect();
        for class in templates.into_iter().map(|template| Owner { file: &open.file, template }) {
            let effects: Vec<_> =
                analyzer.effects_of_constructor(class).iter().map(StoredEffect::of).collect();
            if !effects.is_empty() {
                found.push((
                    FunctionKey::of_constructor(class),
                    Mention::Call(class.name().to_owned()),
                    effects,
                ));
            }
        }
        found
    }

    /// Some factory may be called by this name.
    pub fn contains(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// `expr` is a call that may make a broadcast, or an object that owns one.
    pub fn may_make(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Call(call) => call.role == Role::Broadcast || self.contains(&call.name),
            Kind::Name(name) => self.contains(name),
            Kind::New(class) => class.parents.iter().any(|parent| self.contains(&parent.name)),
            _ => false,
        }
    }

    pub(super) fn effects_of(&self, member: Member) -> Vec<ReturnEffect<'_>> {
        self.effects_at(FunctionKey::of(member))
    }

    pub(super) fn effects_of_class(&self, class: Owner) -> Vec<ReturnEffect<'_>> {
        self.effects_at(Some(FunctionKey::of_constructor(class)))
    }

    fn effects_at(&self, key: Option<FunctionKey>) -> Vec<ReturnEffect<'_>> {
        let stored = key.and_then(|key| self.effects.get(&key));
        stored.into_iter().flatten().map(StoredEffect::effect).collect()
    }

    /// The files that may call a factory.
    pub(super) fn callers<'p, F: Files>(&self, search: &Search<'p, F>) -> impl Iterator<Item = &'p OpenFile> {
        self.callers.keys().filter_map(|&file| search.open(file))
    }

    /// The parts of `file` that may call a factory.
    pub fn callers_in(&self, file: Option<FileId>) -> impl Iterator<Item = Part> {
        self.callers.get(&file).into_iter().flatten().copied()
    }
}

/// The class whose constructor runs `part`.
fn constructed_by(file: &File, part: Part) -> Option<TemplateId> {
    let template = match part {
        Part::Header(template) => template,
        Part::Item(item) if matches!(file.items()[item].kind, ItemKind::Def | ItemKind::Import) => {
            return None;
        }
        Part::Item(item) => file.items()[item].owner,
    };
    (file.templates()[template].kind == TemplateKind::Class).then_some(template)
}

/// The functions that `item` defines.
fn functions(file: &File, id: ItemId) -> Vec<Member<'_>> {
    let item = &file.items()[id];
    if item.kind != ItemKind::Def && item.names.len() < 2 {
        return Vec::new();
    }
    let owner = Owner { file, template: item.owner };
    let defined = file.signatures(id).iter().filter_map(|statement| match &statement.kind {
        Kind::Def(signature) => Some(Definition::Def(id, signature)),
        _ => None,
    });
    defined.map(|definition| Member { owner, definition }).collect()
}
