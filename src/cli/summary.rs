//! The line that closes a run, on standard error.

use super::args::Check;
use super::session::Pass;
use crate::finding::{Safety, Severity};
use crate::report::Report;

/// What `--fix` has changed.
#[derive(Clone, Copy, Default)]
pub struct Applied {
    pub files: usize,
    /// How many broadcasts its fixes release with `unpersist`.
    pub unpersisted: usize,
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Those of `parts` that are not zero, with commas between.
fn nonzero(parts: impl IntoIterator<Item = (usize, String)>) -> Option<String> {
    let parts: Vec<String> = parts.into_iter().filter(|part| part.0 > 0).map(|part| part.1).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

pub fn of_check(args: &Check, report: &Report, pass: &Pass, fixed: Applied) -> String {
    let mut line =
        format!("Checked {} with {}", count(pass.checked, "file"), count(report.broadcasts(), "broadcast"));
    if fixed.files > 0 {
        line += &format!(" and fixed {}", count(fixed.files, "file"));
    }
    let found = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| (report.count(severity), count(report.count(severity), severity.name())));
    let left = if fixed.files > 0 { " left" } else { "" };
    let stays =
        |number| format!("the driver's copy of {} stays after `unpersist()`", count(number, "broadcast"));
    line += &match (nonzero(found), fixed.unpersisted) {
        (None, 0) => format!(": no findings{left}"),
        (None, number) => format!(": {}", stays(number)),
        (Some(found), 0) => format!(": {found}{left}"),
        (Some(found), number) => format!(": {found}{left}, and {}", stays(number)),
    };

    let unseen = [
        (pass.silenced.by_comment, "suppressed"),
        (pass.silenced.by_baseline, "in the baseline"),
        (pass.hidden, "below --min-severity"),
    ];
    if let Some(unseen) = nonzero(unseen.map(|(number, why)| (number, format!("{number} {why}")))) {
        line += &format!(" ({unseen})");
    }
    line.push('.');

    let fixable = |safety| {
        report.diagnostics().filter(|(_, it)| it.fix.as_ref().is_some_and(|fix| fix.safety == safety)).count()
    };
    if args.diff {
        line += &format!(" The patch changes {}.", count(pass.changes.len(), "file"));
    } else {
        let safe = if args.fix { 0 } else { fixable(Safety::Safe) };
        let risky = if args.unsafe_fixes { 0 } else { fixable(Safety::Unsafe) };
        let offers =
            [(safe, format!("{safe} with --fix")), (risky, format!("{risky} with --fix --unsafe-fixes"))];
        if let Some(offers) = nonzero(offers) {
            line += &format!(" Fixable: {offers}.");
        }
    }
    if !report.failures.is_empty() {
        line +=
            &format!(" The run is incomplete: see the {} above.", count(report.failures.len(), "failure"));
    }
    line
}
