//! `release-after-stop`: a release follows the end of the context, and throws.

use super::context::ReportContext;
use crate::finding::{Diagnostic, Rule};

pub fn check(context: &ReportContext) -> Vec<Diagnostic> {
    let diagnostics = context.misuses(Rule::ReleaseAfterStop).map(|(node, misuse)| {
        let message = format!("{} is released after its context has stopped", context.title());
        let caption = "this throws a `NullPointerException`";
        let mut diagnostic =
            context.diagnostic(Rule::ReleaseAfterStop, context.analysed.span(node), message, caption);
        diagnostic.labels.extend(misuse.after.map(|stop| context.label(stop, "the context stops here")));
        diagnostic.help =
            Some("release it before `stop()`, or not at all: stopping frees every broadcast".to_owned());
        diagnostic
    });
    diagnostics.collect()
}
