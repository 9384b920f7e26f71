//! Answers what lowering asks about other functions. It lowers them in turn, and never runs the solver.

use std::rc::Rc;

use super::analyzer::Analyzer;
use super::factories::FunctionKey;
use crate::ir::{self, Body, Callees, Calls, Ending, LocalEffects, Op, Precision, ReturnEffect, Ty, Unit};
use crate::model::caches::{Resource, SWEEP_WORDS, Sweep};
use crate::model::control::NOTHING;
use crate::semantic::{Definition, Member, Owner, Symbols};
use crate::syntax::words;

/// A type is inferred through so many members. Past that, it is unknown.
pub const MAX_INFERENCE_DEPTH: usize = 8;

/// What lowering a member tells of it.
#[derive(Clone)]
pub enum Lowered<'p> {
    /// Its graphs, as if no local function were a factory.
    Method(Rc<Unit<'p>>),
    Value(Ty<'p>),
}

fn has_word(method: Member, wanted: &[&str]) -> bool {
    let text = method.text();
    wanted.iter().any(|word| text.contains(word))
        && words(text).any(|word| wanted.contains(&&text[word.range()]))
}

impl<'p> Analyzer<'p> {
    pub(super) fn lowered(&self, method: Member<'p>, needed: Precision) -> Option<Rc<Unit<'p>>> {
        let (function, precision) = (method.function()?, self.at_least(needed));
        let lower = || {
            Lowered::Method(self.lower(
                method.owner,
                &Body::Function(function),
                &LocalEffects::default(),
                precision,
            ))
        };
        match self.lowered.get(std::ptr::from_ref(function).cast(), precision, lower)? {
            Lowered::Method(unit) => Some(unit),
            Lowered::Value(_) => None,
        }
    }

    fn effects_at(&self, function: Option<FunctionKey>) -> Vec<ReturnEffect<'p>> {
        self.asked.borrow_mut().extend(function);
        function.map(|key| self.factories.effects_at(key)).unwrap_or_default()
    }
}

impl<'p> Callees<'p> for Analyzer<'p> {
    fn symbols(&self) -> &Symbols<'p> {
        &self.symbols
    }

    fn calls(&self) -> &Calls {
        self.calls
    }

    fn resource(&self) -> Resource {
        self.factories.resource()
    }

    fn is_factory(&self, name: &str) -> bool {
        self.factories.contains(name)
    }

    fn return_effects(&self, method: Member<'p>) -> Vec<ReturnEffect<'p>> {
        let mut effects = self.effects_at(FunctionKey::of(method));
        // An override may return one that it keeps, which is not the caller's to release.
        if !effects.is_empty() {
            let overrides = self.overrides(method.owner, method);
            let of_each: Vec<_> =
                overrides.members.iter().map(|&other| self.effects_at(FunctionKey::of(other))).collect();
            let has_anonymous = overrides.is_open && !overrides.is_cut_short;
            effects.retain(|effect| !has_anonymous && of_each.iter().all(|others| others.contains(effect)));
        }
        effects
    }

    fn constructor_effects(&self, class: Owner<'p>) -> Vec<ReturnEffect<'p>> {
        self.effects_at(Some(FunctionKey::of_constructor(class)))
    }

    fn type_of(&self, member: Member<'p>) -> Ty<'p> {
        if let Some(declared) = member.declared_type() {
            return Ty::written(&self.symbols, member.owner, declared);
        }
        let inferred = match member.definition {
            Definition::Def(..) => {
                self.lowered(member, Precision::Types).map(|unit| unit.graph.result.clone())
            }
            Definition::Let(binding) => {
                binding.pattern.name().and(binding.value.as_ref()).and_then(|value| {
                    let lower = || Lowered::Value(ir::type_of(self, member.owner, value));
                    match self.lowered.get(std::ptr::from_ref(binding).cast(), Precision::Types, lower)? {
                        Lowered::Value(ty) => Some(ty),
                        Lowered::Method(_) => None,
                    }
                })
            }
            Definition::Parameter(_) => None,
        };
        inferred.unwrap_or_default()
    }

    fn stops(&self, method: Member<'p>) -> bool {
        let stops = |method| self.stops_context(method);
        !self.stops.are_ignored.get() && stops(method) && self.variants(method).into_iter().all(stops)
    }

    fn sweeps(&self, method: Member<'p>) -> Vec<Sweep> {
        let unit = has_word(method, &SWEEP_WORDS).then(|| self.lowered(method, Precision::Stops)).flatten();
        let nodes = unit.iter().flat_map(|unit| &unit.graph.nodes);
        nodes.filter_map(|node| if let Op::Sweep(sweep) = node.op { Some(sweep) } else { None }).collect()
    }

    fn ending(&self, method: Member<'p>) -> Option<Ending<'p>> {
        let own = |it: Member<'p>| ir::ending(&self.symbols, it.owner, it.function().or(it.signature())?);
        let ending = own(method)?;
        if method.declared_type().is_some_and(|result| result.name == NOTHING) {
            return Some(ending);
        }
        let overrides = self.overrides(method.owner, method);
        if overrides.is_open {
            return None;
        }
        overrides.members.iter().try_fold(ending, |ending, &other| Some(ending.or(own(other)?)))
    }
}
