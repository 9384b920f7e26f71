//! What a function does with the broadcasts that it makes for its caller: it returns them, or lends them.

use super::analyzer::Analyzer;
use super::fact::Status;
use super::ownership::Ownership;
use crate::ir::{AliasKind, Graph, ReturnEffect, SiteKind, Step, Var};
use crate::syntax::tree::Verb;

/// The broadcasts that `graph` makes for its caller.
pub(super) fn return_effects_of<'p>(analyzer: &Analyzer<'p>, graph: &Graph<'p>) -> Vec<ReturnEffect<'p>> {
    let (mut return_effects, ownership) = (Vec::new(), Ownership::of(graph));
    for site in graph.sites.iter().filter(|site| !matches!(site.kind, SiteKind::Lent(_))) {
        // The function's own check reports a broadcast that is past a limit.
        let Ok(outcome) = analyzer.follow(graph, site, &[]) else { continue };
        let returns: Vec<_> = outcome.exits.iter().filter(|exit| exit.state.leaving.is_none()).collect();
        // A callback that runs only on the way to a `throw` never meets the release.
        let effect = match returns.iter().find_map(|exit| exit.lent) {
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
                let is_own = |path: &[Step]| is_bare(path) && ownership.is_own_result(path);
                let is_returned =
                    exit.aliases.iter().any(|alias| alias.kind == AliasKind::Handle && is_own(&alias.path));
                is_returned.then(|| {
                    ReturnEffect::Fresh(
                        exit.aliases.iter().map(|alias| (alias.path.clone(), alias.kind)).collect(),
                    )
                })
            }),
        };
        return_effects.extend(effect.filter(|effect| !return_effects.contains(effect)));
    }
    return_effects
}

/// A [`ReturnEffect`] that owns its names, so that the checks of all files can share it.
#[derive(Clone, PartialEq)]
pub(super) enum StoredEffect {
    Fresh(Vec<(Vec<StoredStep>, AliasKind)>),
    Loan { parameter: usize, position: usize, verb: Verb },
}

#[derive(Clone, PartialEq)]
pub(super) enum StoredStep {
    Field(String),
    Nameless(Step<'static>),
}

impl StoredEffect {
    pub fn of(effect: &ReturnEffect) -> StoredEffect {
        let store = |step: &Step| match *step {
            Step::Field(name) => StoredStep::Field(name.to_owned()),
            Step::Element => StoredStep::Nameless(Step::Element),
            Step::Index(index) => StoredStep::Nameless(Step::Index(index)),
            Step::Thunk => StoredStep::Nameless(Step::Thunk),
        };
        match *effect {
            ReturnEffect::Fresh(ref aliases) => StoredEffect::Fresh(
                aliases.iter().map(|(path, kind)| (path.iter().map(store).collect(), *kind)).collect(),
            ),
            ReturnEffect::Loan { parameter, position, verb } => {
                StoredEffect::Loan { parameter, position, verb }
            }
        }
    }

    pub fn effect<'p>(&'p self) -> ReturnEffect<'p> {
        let step = |stored: &'p StoredStep| match stored {
            StoredStep::Field(name) => Step::Field(name),
            StoredStep::Nameless(step) => *step,
        };
        match *self {
            StoredEffect::Fresh(ref aliases) => ReturnEffect::Fresh(
                aliases.iter().map(|(path, kind)| (path.iter().map(step).collect(), *kind)).collect(),
            ),
            StoredEffect::Loan { parameter, position, verb } => {
                ReturnEffect::Loan { parameter, position, verb }
            }
        }
    }
}
