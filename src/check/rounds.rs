//! Applies fixes round after round, and checks each round's result before it keeps it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Detail, FileId, Files};
use crate::finding::{Diagnostic, Rule, Safety};
use crate::fix;
use crate::source::Source;

/// Fixes that overlap take a round each.
const MAX_ROUNDS: usize = 200;

/// What identifies a finding while its lines move: its rule, its function and its broadcast's name.
pub(super) type Key = (Rule, Option<String>, Option<String>);

pub(super) fn key(found: &Diagnostic) -> Key {
    // A fix that only turns one kind of leak into another has not removed it.
    let rule = match found.rule {
        Rule::LeakOnPath | Rule::LeakOnException => Rule::Leak,
        Rule::CacheLeakOnException => Rule::CacheLeak,
        rule => rule,
    };
    (rule, found.function.clone(), found.broadcast.as_ref().and_then(|origin| origin.name.clone()))
}

/// How many findings have each key, and how many in each function say that it does not parse or would throw.
#[derive(Default)]
pub(super) struct Tally {
    findings: FxHashMap<Key, usize>,
    harms: FxHashMap<Option<String>, usize>,
}

impl Tally {
    pub fn of(found: &[Diagnostic]) -> Tally {
        let mut tally = Tally::default();
        for found in found {
            *tally.findings.entry(key(found)).or_default() += 1;
            if matches!(
                found.rule,
                Rule::NotAnalysed
                    | Rule::UseAfterDestroy
                    | Rule::DoubleDestroy
                    | Rule::ReleaseAfterStop
                    | Rule::CacheDroppedEarly
            ) {
                *tally.harms.entry(found.function.clone()).or_default() += 1;
            }
        }
        tally
    }

    /// The keys among `applied` whose fixes did not remove a finding, or did harm.
    pub fn failures(&self, after: &Tally, applied: impl Iterator<Item = Key>) -> FxHashSet<Key> {
        let mut mended = FxHashMap::<Key, usize>::default();
        applied.for_each(|key| *mended.entry(key).or_default() += 1);
        let has_more = |&(function, count): &(_, _)| Some(count) > self.harms.get(function);
        let harmed: FxHashSet<_> =
            after.harms.iter().filter(has_more).map(|(function, _)| function).collect();
        // Harm outside the fixed functions has no one culprit.
        let is_unexplained = !harmed.is_subset(&mended.keys().map(|key| &key.1).collect());
        let count = |tally: &Tally, key: &Key| tally.findings.get(key).copied().unwrap_or(0);
        // The fix of an overwrite may uncover that the variable's last value leaks too.
        let uncovered = |key: &Key| match key {
            (Rule::Leak, function, name) => {
                mended.get(&(Rule::LeakOnOverwrite, function.clone(), name.clone())).copied().unwrap_or(0)
            }
            _ => 0,
        };
        let fails = |&(key, times): &(&Key, &usize)| {
            let is_left = count(after, key) + times > count(self, key) + uncovered(key);
            is_unexplained || harmed.contains(&key.1) || is_left
        };
        mended.iter().filter(fails).map(|(key, _)| key.clone()).collect()
    }
}

impl<F: Files + 'static> Checker<F> {
    /// The text after every fix that is no worse than `up_to`, or `None` if there is none.
    ///
    /// `keep` drops the findings that are not to be fixed.
    pub fn fix(
        &self,
        source: &Source,
        id: Option<FileId>,
        up_to: Safety,
        keep: &dyn Fn(&Source, &mut Vec<Diagnostic>),
    ) -> Option<String> {
        let (mut fixed, mut found) = (None::<Source>, self.check(source, id, Detail::Fixes).diagnostics);
        let mut refused = FxHashSet::default();
        for _ in 0..MAX_ROUNDS {
            let (current, mut wanted) = (fixed.as_ref().unwrap_or(source), found.clone());
            keep(current, &mut wanted);
            let is_allowed = |&index: &usize| {
                let found = &wanted[index];
                found.fix.as_ref().is_some_and(|fix| fix.safety <= up_to) && !refused.contains(&key(found))
            };
            let mut allowed: Vec<_> = (0..wanted.len()).filter(is_allowed).collect();
            // A broadcast can be destroyed only once the Dataset that holds it is released.
            if allowed.iter().any(|&index| wanted[index].rule.is_of_caches()) {
                allowed.retain(|&index| wanted[index].rule.is_of_caches());
            }
            let (text, applied) = fix::apply(current.text(), &wanted, &allowed);
            if applied.is_empty() {
                break;
            }
            let next = Source::new(text);
            let after = self.check(&next, id, Detail::Fixes).diagnostics;
            let applied = || applied.iter().map(|&index| &wanted[index]);
            let failures = Tally::of(&found).failures(&Tally::of(&after), applied().map(key));
            if failures.is_empty() {
                (fixed, found) = (Some(next), after);
            }
            refused.extend(failures);
        }
        fixed.map(|fixed| fixed.text().to_owned())
    }
}
