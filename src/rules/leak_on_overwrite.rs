//! `leak-on-overwrite`: a `var` is assigned while it holds an unreleased broadcast.

use std::collections::BTreeMap;

use super::context::ReportContext;
use crate::analysis::{Analysed, Subject, Verdict};
use crate::finding::{Diagnostic, Label, Rule};
use crate::fix::Planner;
use crate::source::Source;

/// One finding for each assignment, which speaks for every broadcast that is lost there.
pub fn check<'p>(source: &Source, analysed: &Analysed<'p>, planner: &Planner<'_, 'p>) -> Vec<Diagnostic> {
    let mut losses: BTreeMap<_, Vec<&Subject>> = BTreeMap::new();
    for subject in analysed.subjects.iter().filter(|subject| subject.verdict == Verdict::Overwritten) {
        for (&node, _) in subject.outcome.replaced.iter().filter(|(_, replaced)| replaced.lost) {
            losses.entry(node).or_default().push(subject);
        }
    }
    let diagnostics = losses.into_iter().map(|(node, lost)| {
        let subject = lost.iter().find(|subject| subject.outcome.stores.contains(&node)).unwrap_or(&lost[0]);
        let context = ReportContext { source, analysed, subject, planner };
        let span = context.first_line(analysed.span(node));
        let message = format!("{} is overwritten before it is released{}", context.title(), context.again());
        let mut diagnostic =
            context.diagnostic(Rule::LeakOnOverwrite, span, message, "the old broadcast is lost here");
        for site in lost.iter().filter_map(|subject| analysed.site(subject)) {
            let is_own = analysed.span(node).contains(site.span);
            let message = if is_own { "this one is lost the next time" } else { "this one is lost" };
            diagnostic
                .labels
                .push(Label { span: context.first_line(site.span), message: message.to_owned() });
        }
        let mended = planner.overwrite(node);
        let release =
            mended.as_ref().map_or("release".to_owned(), |mended| format!("`{}()`", mended.verb.name()));
        let caveat = context.caveat(mended.as_ref().ok(), mended.as_ref().err());
        diagnostic.help = Some(format!(
            "keep the old one in a `val`, assign the new one, then {release} the old one{caveat}"
        ));
        diagnostic.fix = mended.ok().map(|mended| mended.fix);
        diagnostic
    });
    diagnostics.collect()
}
