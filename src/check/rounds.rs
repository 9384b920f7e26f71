//! Applies fixes round after round, and checks each round's result before it keeps it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, FileId, Files};
use crate::finding::{Diagnostic, Rule, Safety};
use crate::fix;
use crate::source::Source;

/// Fixes that overlap take a round each.
const MAX_ROUNDS: usize = 200;

/// What identifies a finding while its lines move: its rule, its function and its broadcast's name.
type Key = (Rule, Option<String>, Option<String>);

fn key(found: &Diagnostic) -> Key {
    (found.rule, found.function.clone(), found.broadcast.as_ref().and_then(|origin| origin.name.clone()))
}

/// How many findings have each key, and how many in each function say that it does not parse or would throw.
#[derive(Default)]
struct Tally {
    findings: FxHashMap<Key, usize>,
    harms: FxHashMap<Option<String>, usize>,
}

impl Tally {
    fn of(found: &[Diagnostic]) -> Tally {
        let mut tally = Tally::default();
        for found in found {
            *tally.findings.entry(key(found)).or_default() += 1;
            if matches!(
                found.rule,
                Rule::NotAnalysed | Rule::UseAfterDestroy | Rule::DoubleDestroy | Rule::ReleaseAfterStop
            ) {
                *tally.harms.entry(found.function.clone()).or_default() += 1;
            }
        }
        tally
    }

    /// The keys among `applied` whose fixes did not remove a finding, or did harm.
    fn failures(&self, after: &Tally, applied: Vec<Key>) -> Vec<Key> {
        let harmed: Vec<_> = after
            .harms
            .iter()
            .filter(|&(function, count)| Some(count) > self.harms.get(function))
            .map(|(function, _)| function)
            .collect();
        // Harm outside the fixed functions has no one culprit.
        let is_unexplained = harmed.iter().any(|&function| applied.iter().all(|key| key.1 != *function));
        let fails = |key: &Key| {
            is_unexplained || harmed.contains(&&key.1) || after.findings.get(key) >= self.findings.get(key)
        };
        applied.into_iter().filter(fails).collect()
    }
}

impl<F: Files> Checker<F> {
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
        let (mut fixed, mut found) = (None::<Source>, self.check(source, id).diagnostics);
        let mut refused = FxHashSet::default();
        for _ in 0..MAX_ROUNDS {
            let (current, mut wanted) = (fixed.as_ref().unwrap_or(source), found.clone());
            keep(current, &mut wanted);
            wanted.retain(|found| {
                found.fix.as_ref().is_some_and(|fix| fix.safety <= up_to) && !refused.contains(&key(found))
            });
            let (text, applied) = fix::apply(current.text(), &wanted);
            if applied.is_empty() {
                break;
            }
            let next = Source::new(text);
            let after = self.check(&next, id).diagnostics;
            let failures =
                Tally::of(&found).failures(&Tally::of(&after), applied.into_iter().map(key).collect());
            if failures.is_empty() {
                (fixed, found) = (Some(next), after);
            }
            refused.extend(failures);
        }
        fixed.map(|fixed| fixed.text().to_owned())
    }
}
