//! `needless-broadcast`: no task can read the broadcast.

use super::context::{NOT_PROVED, ReportContext};
use crate::finding::{Diagnostic, Label, Rule};
use crate::ir::SiteKind;

/// Gives the leak of a needless broadcast the help of the `needless` finding. An unsafe fix keeps its reason.
pub fn advise(leak: &mut Diagnostic, needless: &Diagnostic) {
    let doubt = leak.help.as_deref().and_then(|help| help.split_once(NOT_PROVED));
    let doubt = doubt.map(|(_, why)| format!(". To release it is not proved safe{why}")).unwrap_or_default();
    leak.help = needless.help.clone().map(|help| help + &doubt);
}

pub fn check(context: &ReportContext) -> Option<Diagnostic> {
    // A test makes one because the code under test asks for a handle.
    let site = context.site().filter(|site| site.kind == SiteKind::Call && !context.analyzer.is_in_test())?;
    let (outcome, graph) = (&context.subject.outcome, &context.analysed.graph);
    // The values of an `App` are members, which other code can name.
    let is_member = || {
        let is_program = graph.entry_point && graph.function.is_none();
        is_program
            && context
                .subject
                .name
                .is_some_and(|it| context.analyzer.symbols().may_be_selected(context.owner, it))
    };
    let is_kept =
        outcome.in_field || outcome.exits.iter().any(|exit| exit.state.handed_on || !exit.aliases.is_empty());
    if outcome.reaches_work
        || !outcome.is_contained()
        || is_kept
        || !outcome.misuses.is_empty()
        || is_member()
    {
        return None;
    }
    let plain = context.analyzer.plain_value_in_task(site.span);
    let what = match plain {
        Some((name, _)) => format!("reaches no task, since the closure captures `{name}` itself"),
        None if outcome.is_read => "is read only on the driver".to_owned(),
        None => "is never read".to_owned(),
    };
    let mut diagnostic = context.at_creation(Rule::NeedlessBroadcast, &what)?;
    diagnostic.labels.extend(
        plain.map(|(_, span)| Label::new(context.first_line(span), "each task gets its own copy of this")),
    );
    diagnostic.help = Some(match (plain, context.subject.name) {
        (Some((plain, _)), Some(name)) => {
            format!("write `{name}.value` in the closure, in place of `{plain}`")
        }
        _ => "read its `.value` in the task that needs it, or delete the `broadcast` call and use the value itself".to_owned(),
    });
    Some(diagnostic)
}
