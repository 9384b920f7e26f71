//! `unpersist-only`: the executors' copies go, and the driver's stays.

use super::context::ReportContext;
use crate::finding::{Diagnostic, Rule};
use crate::ir::{Op, SiteKind};
use crate::syntax::tree::Verb;

pub fn check(context: &ReportContext) -> Option<Diagnostic> {
    let outcome = &context.subject.outcome;
    context.site().filter(|site| !matches!(site.kind, SiteKind::Lent(_)))?;
    let is_owned = !outcome.handed_on && !outcome.unsure && !outcome.in_field;
    if outcome.strongest_verb() != Some(Verb::Unpersist) || !is_owned || !outcome.misuses.is_empty() {
        return None;
    }
    let (&node, _) = outcome.releases.last_key_value()?;
    let is_safe =
        matches!(context.analysed.graph.nodes[node].op, Op::Release(..)) && context.planner.is_last_use(node);
    if !is_safe && !context.repeats() {
        return None;
    }
    let message =
        format!("{} is only unpersisted, so the driver keeps its copy{}", context.title(), context.again());
    let mut diagnostic = context.diagnostic(
        Rule::UnpersistOnly,
        context.analysed.span(node),
        message,
        "frees the executors' copies only",
    );
    diagnostic.help = Some(if is_safe {
        format!("nothing needs it after this point, so call {} instead", context.call(Verb::Destroy))
    } else {
        "later work may still need it. Collect the handles, `made += b`, and after the loop's last job \
         call `made.foreach(_.destroy())`"
            .to_owned()
    });
    diagnostic.fix = is_safe.then(|| context.planner.strengthen(node)).flatten();
    Some(diagnostic)
}
