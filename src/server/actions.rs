//! Code actions: a finding's fix, "suppress here", and fix-all.

use std::sync::Arc;

use gen_lsp_types as lsp;
use serde::Deserialize;
use serde_json::{Value, json};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::document::Document;
use crate::finding::{Diagnostic, Fix, Rule, Safety};
use crate::project::comment_for;
use crate::source::{Edit, Source, Span};

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.broadcast-lint";

/// The parts of a request that matter. The diagnostics that it carries may be another server's, in any shape.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub text_document: lsp::TextDocumentIdentifier,
    range: lsp::Range,
    #[serde(default)]
    context: Context,
}

#[derive(Default, Deserialize)]
struct Context {
    only: Option<Vec<lsp::CodeActionKind>>,
}

/// The actions for the findings on the lines of `params.range`. `fix_all` gives the text after every safe fix.
///
/// A client that `takes_versions` is told which version an edit is for, and can refuse it once the text has changed.
pub fn offered(
    document: &Document,
    params: &Request,
    takes_versions: bool,
    fix_all: impl FnOnce() -> Option<String>,
) -> Vec<Value> {
    // Kinds form a hierarchy: asking for `source.fixAll` asks for ours too.
    let is_asked = |kind: &str| {
        let covers = |asked: &lsp::CodeActionKind| format!("{kind}.").starts_with(&format!("{asked}."));
        params.context.only.as_ref().map(|only| only.iter().any(covers))
    };
    let source = &document.text.source;
    let asked = document.text.span(params.range);
    let lines = source.line_span(asked.start).cover(source.line_span(asked.end));
    let is_here = |found: &&Diagnostic| found.span.start <= lines.end && lines.start <= found.span.end;
    let here: Vec<_> = document.findings.diagnostics.iter().filter(is_here).collect();
    let action = |title: &str, kind: &str, edits: &[Edit]| {
        let edit =
            |edit: &Edit| json!({"range": document.text.range(edit.span), "newText": edit.replacement});
        let (Document { uri, version, .. }, edits) = (document, Value::from_iter(edits.iter().map(edit)));
        let edit = match takes_versions {
            true => {
                json!({"documentChanges": [{"textDocument": {"uri": uri, "version": version}, "edits": edits}]})
            }
            false => json!({"changes": {&uri.0: edits}}),
        };
        json!({"title": title, "kind": kind, "edit": edit})
    };

    let mut actions = Vec::new();
    if is_asked(QUICK_FIX) != Some(false) {
        for (fix, mended) in by_fix(&here) {
            let is_safe = fix.safety == Safety::Safe;
            let title = format!("{}: {}", if is_safe { "Fix" } else { "Unsafe fix" }, fix.message);
            let mut action = action(&title, QUICK_FIX, &fix.edits);
            action["isPreferred"] = is_safe.into();
            action["diagnostics"] = mended.iter().map(|found| json!(document.published(found))).collect();
            actions.push(action);
        }
        // The remedy for an unused suppression is not another one.
        for found in here.iter().filter(|it| it.rule != Rule::UnusedSuppression) {
            let Some(comment) = comment_for(source, found) else { continue };
            let mut action = action(&format!("Suppress `{}` here", found.rule.name()), QUICK_FIX, &[comment]);
            action["diagnostics"] = json!([document.published(found)]);
            actions.push(action);
        }
    }
    // Editors ask at every move of the cursor, so unasked this is worked out only on a finding.
    if is_asked(FIX_ALL).unwrap_or(!here.is_empty())
        && let Some(fixed) = fix_all()
    {
        actions.push(action(
            "Apply all safe broadcast fixes in this file",
            FIX_ALL,
            &changed_lines(source, &fixed),
        ));
    }
    actions
}

/// Each fix, with the findings that it mends. Siblings share a fix, and so an action.
fn by_fix<'d>(findings: &[&'d Diagnostic]) -> Vec<(&'d Arc<Fix>, Vec<&'d Diagnostic>)> {
    let mut fixes: Vec<(_, Vec<_>)> = Vec::new();
    for (fix, found) in findings.iter().filter_map(|&found| Some((found.fix.as_ref()?, found))) {
        match fixes.iter_mut().find(|(known, _)| Arc::ptr_eq(*known, fix)) {
            Some((_, mended)) => mended.push(found),
            None => fixes.push((fix, vec![found])),
        }
    }
    fixes
}

/// Edits of the changed lines alone, which keeps the cursor, marks and folds elsewhere.
fn changed_lines(old: &Source, new: &str) -> Vec<Edit> {
    let [old_lines, new_lines] = [old.text(), new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let offset = |line: usize| old.line_starts().get(line).copied().unwrap_or(old.text().len());
    capture_diff_slices(Algorithm::Patience, &old_lines, &new_lines)
        .iter()
        .map(DiffOp::as_tag_tuple)
        .filter(|(tag, ..)| *tag != DiffTag::Equal)
        .map(|(_, old, new)| {
            Edit::new(Span::new(offset(old.start), offset(old.end)), new_lines[new].concat())
        })
        .collect()
}
