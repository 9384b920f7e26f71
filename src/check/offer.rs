//! Withdraws each fix that fails the check which `--fix` makes, so that no report and no editor offers it.

use super::rounds::{Tally, key};
use super::{Checker, Detail, FileId, Files};
use crate::finding::{Diagnostic, Findings, Rule, Safety};
use crate::fix;
use crate::source::Source;

/// Fixes that overlap take a check each. A file gets so many checks, or more if together they read little text.
const MIN_CHECKS: usize = 6;
const TEXT_BUDGET: usize = 128 << 10;

/// Why a finding has lost its fix.
#[derive(Clone, Copy)]
enum Withdrawal {
    Failed,
    Unchecked,
}

impl<F: Files + 'static> Checker<F> {
    /// The findings of [`Checker::check`] that `sift` leaves, with only the fixes that work.
    pub fn findings(
        &self,
        source: &Source,
        id: Option<FileId>,
        detail: Detail,
        sift: impl FnOnce(&mut Vec<Diagnostic>),
    ) -> Findings {
        let mut findings = self.check(source, id, detail);
        let before = Tally::of(&findings.diagnostics);
        sift(&mut findings.diagnostics);
        self.withdraw_failures(source, id, &before, &mut findings.diagnostics);
        findings
    }

    fn withdraw_failures(
        &self,
        source: &Source,
        id: Option<FileId>,
        before: &Tally,
        found: &mut [Diagnostic],
    ) {
        // An unsafe fix is tried apart, so that its harm is not laid to a safe one.
        for safety in [Safety::Safe, Safety::Unsafe] {
            for (index, why) in self.withdrawals(source, id, before, found, safety) {
                withdraw(&mut found[index], why);
            }
        }
    }

    /// Applies all the fixes that do not overlap, checks the result once, and goes on with the rest.
    fn withdrawals(
        &self,
        source: &Source,
        id: Option<FileId>,
        before: &Tally,
        found: &[Diagnostic],
        safety: Safety,
    ) -> Vec<(usize, Withdrawal)> {
        let has_fix = |&index: &usize| found[index].fix.as_ref().is_some_and(|fix| fix.safety == safety);
        let mut pending: Vec<_> = (0..found.len()).filter(has_fix).collect();
        if pending.is_empty() {
            return Vec::new();
        }
        let mut withdrawn = Vec::new();
        for _ in 0..MIN_CHECKS.max(TEXT_BUDGET / source.text().len()) {
            let (text, applied) = fix::apply(source.text(), found, &pending);
            let after = Tally::of(&self.check(&Source::new(text), id, Detail::Verdicts).diagnostics);
            let failures = before.failures(&after, applied.iter().map(|&index| key(&found[index])));
            let failed = applied.iter().filter(|&&index| failures.contains(&key(&found[index])));
            withdrawn.extend(failed.map(|&index| (index, Withdrawal::Failed)));
            pending.retain(|index| applied.binary_search(index).is_err());
            if pending.is_empty() {
                break;
            }
        }
        withdrawn.extend(pending.into_iter().map(|index| (index, Withdrawal::Unchecked)));
        withdrawn
    }
}

/// Takes the fix away, with the help that described it.
fn withdraw(found: &mut Diagnostic, why: Withdrawal) {
    let advice = match found.rule {
        Rule::LeakOnOverwrite => "release the old one once no job needs it",
        Rule::UnpersistOnly => "call `destroy()` once no job needs it, and release it nowhere else",
        Rule::CacheLeak => "release it once the last job that uses it has finished",
        _ => "release it in a `finally`, once the last job that uses it has finished",
    };
    let reason = match why {
        Withdrawal::Failed => "the edit that was tried left this finding, or added one",
        Withdrawal::Unchecked => "too many other fixes overlap it; apply those first",
    };
    (found.fix, found.help) = (None, Some(format!("{advice}. There is no fix: {reason}")));
}

/// No known source gets a fix that fails, so these tests spoil the edits of a good one.
#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::check::{Calls, Digest};
    use crate::source::{Edit, Span};

    const TEXT: &str = "\
object Job {
  def first(sc: org.apache.spark.SparkContext): Unit = {
    val spoilt = sc.broadcast(1)
    println(spoilt.value)
  }
  def second(sc: org.apache.spark.SparkContext): Unit = {
    val sound = sc.broadcast(2)
    println(sound.value)
  }
}
";

    struct NoFiles;

    impl Files for NoFiles {
        fn digests(&self) -> &[Digest] {
            &[]
        }

        fn text(&self, _: FileId) -> Option<String> {
            None
        }
    }

    #[test]
    fn a_fix_that_leaves_its_finding_or_does_harm_is_withdrawn_alone() {
        let (checker, source) = (Checker::new(NoFiles, Calls::default(), false), Source::new(TEXT));
        let before_use = Span::at(TEXT.find("println").unwrap());
        for spoilt in ["println(1); ", "spoilt.destroy(); ", "val = ; "] {
            let mut found = checker.check(&source, None, Detail::Fixes).diagnostics;
            Arc::make_mut(found[0].fix.as_mut().unwrap()).edits = vec![Edit::new(before_use, spoilt)];
            checker.withdraw_failures(&source, None, &Tally::of(&found), &mut found);
            assert!(found[0].fix.is_none() && found[1].fix.is_some(), "{spoilt}");
            assert!(found[0].help.as_ref().unwrap().contains("There is no fix"));
        }
    }
}
