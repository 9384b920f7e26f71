//! `leak-on-overwrite`: a `var` is assigned while it holds an unreleased broadcast.

use std::collections::BTreeMap;

use super::context::{RELEASE_LATER, ReportContext};
use super::{Function, chain};
use crate::analysis::{Again, Subject, Verdict};
use crate::finding::{Diagnostic, Frequency, Label, Rule};

/// One finding for each assignment, which speaks for every broadcast that is lost there.
pub fn check<'p>(function: &Function<'_, 'p>) -> Vec<Diagnostic> {
    let Function { analysed, planner, .. } = *function;
    let mut losses: BTreeMap<_, Vec<&Subject>> = BTreeMap::new();
    for subject in analysed.subjects.iter().filter(|subject| subject.verdict == Verdict::Overwritten) {
        for (&node, _) in subject.outcome.replaced.iter().filter(|(_, replaced)| replaced.lost) {
            losses.entry(node).or_default().push(subject);
        }
    }
    let diagnostics = losses.into_iter().map(|(node, lost)| {
        let subject = lost.iter().find(|subject| subject.outcome.stores.contains(&node)).unwrap_or(&lost[0]);
        let context = function.context(subject);
        let span = context.first_line(analysed.span(node));
        let message = format!("{} is overwritten before it is released", context.title());
        let mut diagnostic =
            context.diagnostic(Rule::LeakOnOverwrite, span, message, "the old broadcast is lost here");
        for site in lost.iter().filter_map(|subject| analysed.site(subject)) {
            let is_own = analysed.span(node).contains(site.span);
            let message = if is_own { "this one is lost the next time" } else { "this one is lost" };
            diagnostic.labels.push(Label::new(context.first_line(site.span), message));
        }
        let mut diagnostic = with_cause(&context, diagnostic);
        let mended = planner.overwrite(node);
        let release = match (context.cleanup(), &mended) {
            (Some(cleanup), _) => format!("call `{}` on", cleanup.name),
            (None, Ok(mended)) => format!("`{}()`", mended.verb.name()),
            (None, Err(_)) => "release".to_owned(),
        };
        let caveat = context.caveat(mended.as_ref().ok(), mended.as_ref().err());
        diagnostic.help = Some(match &mended {
            Err(refusal) if refusal.is_still_needed => format!("{RELEASE_LATER}{caveat}"),
            _ => {
                format!("keep the old one in a `val`, assign the new one, then {release} the old one{caveat}")
            }
        });
        diagnostic.fix = mended.ok().map(|mended| mended.fix);
        diagnostic
    });
    diagnostics.collect()
}

/// Says why there is an old one to lose.
fn with_cause(context: &ReportContext, mut diagnostic: Diagnostic) -> Diagnostic {
    match &context.subject.again {
        Some(Again::Repeats(found)) => {
            diagnostic.message += &context.piles_up("the driver", found);
            diagnostic.labels.extend(chain::labels(found, context.owner));
            diagnostic.runs = Frequency::Repeatedly;
        }
        Some(Again::Twice(calls)) => {
            diagnostic.message += ", since that is called twice on one object";
            diagnostic
                .labels
                .extend(calls.iter().map(|call| chain::step(call.at, &call.action, context.owner)));
        }
        Some(Again::Plainly) => {}
        None => return context.with_repetition(diagnostic),
    }
    diagnostic
}
