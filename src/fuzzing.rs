//! The entry points of `fuzz/`. Unlike the command line, they let a panic through.

use crate::check::{Calls, Checker, Detail, Digest, FileId, Files, Mode};
use crate::driver_log::Ledger;
use crate::finding::{Diagnostic, Safety};
use crate::source::Source;

/// A project of one file.
struct Alone<'t> {
    text: &'t str,
    digests: [Digest; 1],
}

impl Files for Alone<'_> {
    fn digests(&self) -> &[Digest] {
        &self.digests
    }

    fn text(&self, _: FileId) -> Option<String> {
        Some(self.text.to_owned())
    }
}

/// Checks and fixes `text`, and panics if a finding could not be shown or a second fix is not empty.
pub fn check_and_fix(text: &str) {
    let checker = Checker::new(Alone { text, digests: [Digest::of(text)] }, Calls::default(), Mode::Fast);
    let source = Source::new(text);
    let findings = checker.check(&source, Some(FileId::new(0)), Detail::List);
    for found in &findings.diagnostics {
        assert_well_formed(text, found);
    }
    if findings.diagnostics.iter().any(|found| found.fix.is_some()) {
        let fix = |source: &Source| checker.fix(source, Some(FileId::new(0)), Safety::Unsafe, &|_, _| {});
        if let Some(fixed) = fix(&source) {
            assert_eq!(
                fix(&Source::new(fixed.text)).map(|fixed| fixed.text),
                None,
                "a second fix changes the text"
            );
        }
    }
}

/// Reads `bytes` as a driver's log, and panics if its counts contradict each other.
pub fn read_log(bytes: &[u8]) {
    let mut ledger = Ledger::default();
    ledger.count(bytes);
    let observed = ledger.into_observed();
    for (_, counts) in &observed.sites {
        assert!(counts.destroyed <= counts.made && counts.removed <= counts.made, "{counts:?}");
        assert!(counts.bytes_not_destroyed <= counts.bytes, "{counts:?}");
    }
    assert!(observed.growth.peaks(60).into_iter().max().unwrap_or(0) >= observed.growth.last_total());
}

fn assert_well_formed(text: &str, found: &Diagnostic) {
    let edits = found.fix.as_ref().map_or(&[][..], |fix| &fix.edits);
    let spans = [found.span]
        .into_iter()
        .chain(found.broadcast.as_ref().map(|origin| origin.span))
        .chain(found.labels.iter().map(|label| label.span))
        .chain(edits.iter().map(|edit| edit.span));
    for span in spans {
        assert!(text.get(span.range()).is_some(), "{span:?} is no part of the text: {found:?}");
    }
    assert_eq!(edits.is_empty(), found.fix.is_none(), "a fix without edits: {found:?}");
    assert!(edits.is_sorted_by(|a, b| a.span.end <= b.span.start), "edits overlap: {found:?}");
}
