//! Finds the functions that give their caller a broadcast: factories, loan helpers, and the constructors of classes
//! that own one.
//!
//! Their callers must be checked though they never say `broadcast`, so they are found before any check. A function is
//! analysed when it has the name of a new factory, and again when a factory that it was seen to call gains an effect. A
//! chain of factories therefore takes one step a link, even if all have one name, and has no limit.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analyzer::Analyzer;
use super::candidates::{may_lend, may_return_own};
use super::mention::{Mention, names_for_apply};
use super::return_effects::{StoredEffect, return_effects_of};
use super::signatures::{HandleTypes, may_be_work};
use super::worklist::{Chosen, Worklist, choose};
use crate::index::{ByWord, FileId, Files, Library, Mode, OpenFile, Part, Search};
use crate::ir::{Body, Calls, ReturnEffect};
use crate::model::caches::{ACQUIRES, Resource};
use crate::model::control::APPLY;
use crate::model::trusted;
use crate::semantic::{Definition, Member, Owner, TypeKind};
use crate::syntax::tree::{Expr, Kind, Role};
use crate::syntax::{File, ItemId, ItemKind, TemplateId, TemplateKind};

/// A function, by the address of its file and its offset there. The file outlives the table that has this key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FunctionKey(usize, usize);

impl FunctionKey {
    pub fn of(member: Member) -> Option<FunctionKey> {
        Some(FunctionKey(std::ptr::from_ref(member.owner.file).addr(), member.signature()?.span.start))
    }

    pub fn of_constructor(class: Owner) -> FunctionKey {
        FunctionKey(
            std::ptr::from_ref(class.file).addr(),
            class.file.templates()[class.template].header.start,
        )
    }
}

/// What the analysis of one part found.
struct Analysis {
    part: Part,
    /// A function that can be called through the part, and how such a call shows.
    key: FunctionKey,
    mention: Mention,
    is_apply: bool,
    /// The function's effects, if the part defines it.
    effects: Vec<StoredEffect>,
    /// The functions whose effects it rests on.
    asked: FxHashSet<FunctionKey>,
}

/// The functions that the analysis has found to give a broadcast, or else those that give a cache.
#[derive(Default)]
pub struct Factories {
    resource: Resource,
    /// Those of the project, if these are an edited text's.
    known: Option<Arc<Factories>>,
    effects: FxHashMap<FunctionKey, Vec<StoredEffect>>,
    mentions: BTreeSet<Mention>,
    mentions_by_word: ByWord<Mention>,
    /// Every name by which one may be called, but for `broadcast` itself.
    names: FxHashSet<String>,
    /// One of them is an `apply`.
    has_apply: bool,
    /// The files that name a class whose `apply` is one. Any of their parts may call it.
    whole_files: FxHashSet<Option<FileId>>,
    /// The parts of each file that may call one.
    callers: FxHashMap<Option<FileId>, BTreeSet<Part>>,
}

impl Factories {
    pub fn none_of(resource: Resource) -> Arc<Factories> {
        Arc::new(Factories { resource, ..Factories::default() })
    }

    pub fn resource(&self) -> Resource {
        self.resource
    }

    /// The factories of the files of `search`, together with those that are already `known`.
    pub fn find<F: Files>(search: &Search<F>, calls: &Calls, known: &Arc<Factories>) -> Arc<Factories> {
        let (resource, has_apply) = (known.resource, known.has_apply);
        let mut factories =
            Factories { resource, has_apply, known: Some(Arc::clone(known)), ..Factories::default() };
        let types = HandleTypes::new(search);
        let mut chosen = factories.add_mentions(search, known.mentions_by_word.used_in(search));
        for (open, places) in acquires(search, known.resource) {
            choose(&mut chosen, open, open.parts_at(places));
        }
        let mut worklist = Worklist::default();
        let mut askers = FxHashMap::<FunctionKey, Vec<(&OpenFile, Part)>>::default();
        loop {
            if search.project.mode() == Mode::Reference {
                search.all().into_iter().for_each(|open| choose(&mut chosen, open, open.parts()));
            } else {
                worklist.add(chosen);
                chosen = worklist.take();
            }
            let analyse = |(open, parts)| (open, factories.analyse(search, calls, &types, open, &parts));
            let found: Vec<_> =
                Vec::from_iter(chosen.into_values()).into_par_iter().with_max_len(1).map(analyse).collect();
            let (mut changed, mut mentions) = (Vec::new(), Vec::new());
            for (open, analyses) in found {
                for Analysis { part, key, mention, is_apply, effects, asked } in analyses {
                    factories.has_apply |= is_apply && !effects.is_empty();
                    asked.into_iter().for_each(|callee| askers.entry(callee).or_default().push((open, part)));
                    if factories.add_effects(key, effects) {
                        changed.push(key);
                    }
                    if factories.stored_effects(key).is_some() && !factories.mentions.contains(&mention) {
                        mentions.push(mention);
                    }
                }
            }
            if changed.is_empty() && mentions.is_empty() && worklist.is_empty() {
                return Arc::new(factories);
            }
            chosen = factories.add_mentions(search, mentions);
            for (open, part) in changed.iter().filter_map(|key| askers.remove(key)).flatten() {
                choose(&mut chosen, open, [part].into());
            }
        }
    }

    /// Says whether any of `effects` is new. Effects are only added, so the rounds end though a factory calls itself.
    fn add_effects(&mut self, key: FunctionKey, effects: Vec<StoredEffect>) -> bool {
        let mut is_changed = false;
        for effect in effects {
            let stored = self.effects.entry(key).or_default();
            if !stored.contains(&effect) {
                stored.push(effect);
                is_changed = true;
            }
        }
        is_changed
    }

    /// Records `mentions`, and returns the parts that have a new one.
    fn add_mentions<'p, F: Files>(
        &mut self,
        search: &Search<'p, F>,
        mut mentions: Vec<Mention>,
    ) -> Chosen<'p> {
        mentions.retain(|mention| self.mentions.insert(mention.clone()));
        let spell =
            |mention| search.spellings(Mention::name(mention)).into_iter().map(move |name| (mention, name));
        let spelt: Vec<_> = mentions.iter().flat_map(spell).collect();
        let users = spelt.par_iter().map(|(mention, name)| (mention, Mention::places(search, name)));
        let mut chosen = Chosen::new();
        for (mention, files) in users.collect::<Vec<_>>() {
            for (open, places) in files {
                let is_whole = matches!(mention, Mention::Class(_))
                    && !places.is_empty()
                    && self.whole_files.insert(open.id);
                let parts = if is_whole { open.parts() } else { open.parts_at(places) };
                self.callers.entry(open.id).or_default().extend(&parts);
                choose(&mut chosen, open, parts);
            }
        }
        for (mention, name) in spelt {
            self.mentions_by_word.insert(&name, mention.clone());
            if name != "broadcast" && matches!(mention, Mention::Name(_)) {
                self.names.insert(name);
            }
        }
        chosen
    }

    /// Analyses the functions among `parts` that may give a broadcast, going by the factories found so far.
    fn analyse<F: Files>(
        &self,
        search: &Search<F>,
        calls: &Calls,
        types: &HandleTypes<F>,
        open: &OpenFile,
        parts: &BTreeSet<Part>,
    ) -> Vec<Analysis> {
        let analyzer = Analyzer::new(search.project, open, calls, self);
        analyzer.stops.are_ignored.set(true);
        let mut found = Vec::new();
        let mut add = |part, key, mention, is_apply, effects: Vec<ReturnEffect>| {
            let effects = effects.iter().map(StoredEffect::of).collect();
            found.push(Analysis { part, key, mention, is_apply, effects, asked: analyzer.asked.take() });
        };
        let items =
            parts.iter().filter_map(|&part| if let Part::Item(item) = part { Some(item) } else { None });
        for (item, member) in
            items.flat_map(|item| functions(&open.file, item).into_iter().map(move |it| (item, it)))
        {
            if (search.project.mode() == Mode::Reference || self.may_give(&analyzer, types, member))
                && let Some(function) = member.function()
                && let Some(key) = FunctionKey::of(member)
            {
                let unit = analyzer.unit(member.owner, Body::Function(function));
                let effects = return_effects_of(&analyzer, &unit.graph);
                add(Part::Item(item), key, Mention::of(member), function.name == APPLY, effects);
            }
        }
        // A cache in a field is its class's business.
        let constructing = parts.iter().filter(|_| self.resource == Resource::Broadcast);
        let templates: BTreeSet<_> =
            constructing.filter_map(|&part| constructed_by(&open.file, part)).collect();
        for class in templates.into_iter().map(|template| Owner { file: &open.file, template }) {
            let parents = analyzer.symbols.ancestors(class);
            analyzer
                .asked
                .borrow_mut()
                .extend(parents[1..].iter().map(|&it| FunctionKey::of_constructor(it)));
            let (key, mention) = (FunctionKey::of_constructor(class), Mention::Name(class.name().to_owned()));
            add(Part::Header(class.template), key, mention, false, analyzer.effects_of_constructor(class));
        }
        for &part in parts.iter().filter(|_| self.has_apply) {
            for (apply, mention) in names_for_apply(&analyzer, &open.file, part) {
                if let Some(key) = FunctionKey::of(apply) {
                    analyzer.asked.borrow_mut().insert(key);
                    add(part, key, mention, true, Vec::new());
                }
            }
        }
        found
    }

    /// If not, `member` is no factory. The body is parsed only if the signature leaves that open.
    fn may_give<'p, F: Files>(
        &self,
        analyzer: &Analyzer<'p>,
        types: &HandleTypes<F>,
        member: Member<'p>,
    ) -> bool {
        let Some(signature) = member.signature() else { return false };
        if self.resource == Resource::Cache {
            return signature.result.as_ref().is_none_or(may_be_work);
        }
        let takers = types.takers(signature);
        let may_return = || types.may_return_handle(&analyzer.symbols, member.owner, signature);
        let may_be_object = || {
            let declared =
                signature.result.as_ref().map(|ty| analyzer.symbols.resolve_type(member.owner, ty).kind);
            matches!(declared, None | Some(TypeKind::Class(_) | TypeKind::Unknown))
                || signature.result.as_ref().is_some_and(|ty| trusted::is_a_top_type(&ty.name))
        };
        (may_return()
            && member.function().is_some_and(|function| may_return_own(function, self, may_be_object())))
            || (!takers.is_empty() && member.function().is_some_and(|function| may_lend(function, &takers)))
    }

    /// Some factory is an `apply`, so a call of it may have any name.
    pub(super) fn has_apply(&self) -> bool {
        self.has_apply
    }

    /// Some factory may be called by this name.
    pub fn contains(&self, name: &str) -> bool {
        self.names.contains(name) || self.known.as_ref().is_some_and(|known| known.names.contains(name))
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

    fn stored_effects(&self, key: FunctionKey) -> Option<&Vec<StoredEffect>> {
        self.effects.get(&key).or_else(|| self.known.as_ref()?.effects.get(&key))
    }

    pub(super) fn effects_at(&self, key: FunctionKey) -> Vec<ReturnEffect<'_>> {
        self.stored_effects(key).into_iter().flatten().map(StoredEffect::effect).collect()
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

/// The places of each file at which a `resource` may be made.
fn acquires<'p, F: Files>(search: &Search<'p, F>, resource: Resource) -> Vec<(&'p OpenFile, Vec<usize>)> {
    match resource {
        Resource::Broadcast => Mention::places(search, "broadcast"),
        Resource::Cache => ACQUIRES.par_iter().flat_map(|name| Mention::places(search, name)).collect(),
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
